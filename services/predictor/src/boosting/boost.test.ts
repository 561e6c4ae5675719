import { readFileSync } from 'node:fs';
import { quantile, Random } from '@cloudtick/kernel';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { binFeatures } from './bins.ts';
import { boost } from './boost.ts';
import { forestOutput } from './forest.ts';
import { quantileLoss, squaredLoss } from './loss.ts';

const growth = { trees: 40, depth: 4, rate: 0.2, lambda: 1, leastLeafRows: 5 };

/** `rows` of three uniform inputs, with targets from `rule`. */
function tableOf(rows, rule) {
  const random = new Random(1, 'test');
  const inputs = new Float32Array(3 * rows).map(() => random.next());
  const targets = new Float64Array(rows).map((_, row) => rule(inputs[3 * row], random));
  return { inputs, targets, table: binFeatures(inputs, 3, 64) };
}

test('it predicts what real XGBoost does, on rows that neither has seen', () => {
  const { predictions } = JSON.parse(readFileSync('tests/fixtures/xgboost/golden.json', 'utf8'));
  let state = 1;
  const draw = () => {
    state = (state * 48271) % 2147483647;
    return state % 40;
  };
  const rows = Array.from({ length: 1100 }, () => Array.from({ length: 7 }, draw));
  const inputs = Float32Array.from(rows.flatMap((row) => row.slice(0, 6)));
  const targets = Float64Array.from(
    rows,
    ([a, b, c, d, , , noise]) => (a * b) / 100 + Math.abs(c - 20) / 3 + 4 * (d > 30) + noise / 7,
  );
  const { forest } = boost(binFeatures(inputs.subarray(0, 6000), 6, 256), targets.subarray(0, 1000), {
    ...growth,
    loss: squaredLoss,
  });
  expect(predictions).toHaveLength(100);
  for (const [row, expected] of predictions.entries()) {
    expect(forestOutput(forest, inputs, 6 * (1000 + row))).toBeCloseTo(expected, 4);
  }
});

test('the residuals that it returns are those of its forest, on sampled, unsampled and held-out rows alike', () => {
  const { inputs, targets, table } = tableOf(500, (x, random) => 10 * x + random.normal());
  const stopping = { heldOut: new Uint8Array(500).fill(1, 400), patience: 5 };
  const { forest, residuals } = boost(table, targets, { ...growth, loss: quantileLoss(0.5), rowShare: 0.5, stopping });
  expect(forest.trees.length).toBeGreaterThan(5);
  for (const [row, residual] of residuals.entries()) {
    expect(targets[row] - forestOutput(forest, inputs, 3 * row)).toBeCloseTo(residual, 9);
  }
});

test.each([0.5, 0.9])('the quantile loss finds the %s quantile of skewed noise that grows with the input', (share) => {
  const { targets, table } = tableOf(4000, (x, random) => random.exponential(1 + 9 * x));
  const { forest } = boost(table, targets, { ...growth, depth: 2, leastLeafRows: 200, loss: quantileLoss(share) });
  for (const x of [0.2, 0.8]) {
    const truth = -(1 + 9 * x) * Math.log(1 - share);
    expect(Math.abs(forestOutput(forest, Float32Array.of(x, 0.5, 0.5), 0) / truth - 1)).toBeLessThan(0.25);
  }
});

test('early stopping keeps next to nothing of a fit to noise', () => {
  const { targets, table } = tableOf(1000, (_x, random) => random.normal());
  const stopping = { heldOut: new Uint8Array(1000).fill(1, 700), patience: 10 };
  expect(
    boost(table, targets, { ...growth, trees: 500, loss: squaredLoss, stopping }).forest.trees.length,
  ).toBeLessThan(5);
});

test("a leaf's quantile is the sorted one, however many values tie", () => {
  fc.assert(
    fc.property(
      fc.array(fc.integer({ min: -3, max: 9 }), { minLength: 1, maxLength: 60 }),
      fc.constantFrom(0.1, 0.5, 0.9),
      (values, share) => {
        expect(quantileLoss(share).bestConstant(Float64Array.from(values), 0)).toBeCloseTo(quantile(values, share), 9);
      },
    ),
  );
});
