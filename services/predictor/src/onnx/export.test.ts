import { readFileSync } from 'node:fs';
import { Random } from '@cloudtick/kernel';
import { expect, test } from 'vitest';
import { binFeatures } from '../boosting/bins.ts';
import { boost } from '../boosting/boost.ts';
import { forestOutput } from '../boosting/forest.ts';
import { quantileLoss, squaredLoss } from '../boosting/loss.ts';
import { leastSquares, linearOutput } from '../linear/regression.ts';
import { networkHead } from '../lstm/head.ts';
import { Network } from '../lstm/network.ts';
import { descriptionOf } from '../serving/open.ts';
import { exportModel } from './export.ts';
import { forestHead, linearHead } from './heads.ts';
import { Session } from './session.ts';
import { withTensorTrees } from './tensor-trees.ts';

const WIDTH = 12;
const ROWS = 300;
const features = { kind: 'lags', lags: WIDTH - 2, wavesMs: [], center: 0, unit: 1 };
const random = new Random(5, 'test');
// Few distinct values, so that many inputs lie exactly on a threshold.
const inputs = new Float32Array(ROWS * WIDTH).map(() => random.integer(-8, 8) / 8);
const targets = new Float64Array(ROWS).map(
  (_, row) => inputs[row * WIDTH] * inputs[row * WIDTH + 7] + inputs[row * WIDTH + 2],
);
const perRow = (outputsOf) => Array.from(targets, (_, row) => [...outputsOf(row * WIDTH)]).flat();

function fileOf(head, outputs = ['median', 'log_spread']) {
  return exportModel({ model: 'test', stepMs: 1000, steps: [1], features, outputs }, [{ head, steps: 1 }]);
}

async function expectOutputs(onnx, expected, rows = inputs, dims = [1, WIDTH], digits = 5) {
  const session = await Session.open(onnx, 'cpu');
  const outputs = await session.run(rows, dims, 64).finally(() => session.close());
  expect([...outputs]).toEqual(expected.map((value) => expect.closeTo(value, digits)));
}

test('forests give what their trainer does, as an ensemble and as tensor operations', async () => {
  const growth = { trees: 20, depth: 5, rate: 0.3, lambda: 1, leastLeafRows: 4 };
  const forests = [squaredLoss, quantileLoss(0.9)].map(
    (loss) => boost(binFeatures(inputs, WIDTH, 32), targets, { ...growth, loss }).forest,
  );
  const expected = perRow((offset) => forests.map((forest) => forestOutput(forest, inputs, offset)));
  const onnx = await fileOf(forestHead(forests));
  const asTensors = await withTensorTrees(onnx, 'test');
  await expectOutputs(onnx, expected);
  await expectOutputs(asTensors, expected);
  expect(Buffer.from(asTensors).includes('nodes_modes')).toBe(false);
  expect(await descriptionOf(asTensors, 'test')).toMatchObject({ model: 'test', features });
});

test('the LSTM gives what its trainer does', async () => {
  const network = new Network({ steps: 4, stepWidth: 2, width: WIDTH, units: 5, denseUnits: 7 }, random);
  network.weights.all.set(network.weights.all.map(() => random.uniform(-1, 1)));
  await expectOutputs(
    await fileOf(networkHead(network)),
    perRow((offset) => network.forward(inputs, offset)),
  );
});

test('a linear model gives what its trainer does', async () => {
  const model = leastSquares({ inputs, width: WIDTH, targets });
  await expectOutputs(
    await fileOf(linearHead(model, WIDTH), ['median']),
    perRow((offset) => [linearOutput(model, inputs, offset)]),
  );
});

test("real XGBoost's own export gives the same as tensor operations", async () => {
  const { inputs: rows, models } = JSON.parse(readFileSync('tests/fixtures/onnx/expected.json', 'utf8'));
  const onnx = await withTensorTrees(readFileSync('tests/fixtures/onnx/xgboost-lags24.onnx'), 'test');
  await expectOutputs(onnx, models['xgboost-lags24.onnx'].outputs, Float32Array.from(rows.flat()), [24], 3);
});
