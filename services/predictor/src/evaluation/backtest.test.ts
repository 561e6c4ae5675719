import { HOUR_MS, Random } from '@cloudtick/kernel';
import { describe, expect, test } from 'vitest';
import { forecasters } from '../index.ts';
import { backtest } from './backtest.ts';
import { metricsOf } from './metrics.ts';

const QUICK = {
  lstm: { epochs: 2, units: 4 },
  xgboost: { trees: 40 },
  auto: { candidates: ['last-value', 'linear', 'arima'] },
};
const MODELS = forecasters.map(({ name }) => name).filter((name) => name !== 'onnx');

function seriesOf(rows, valueAt) {
  const random = new Random(1, 'test');
  return new Float64Array(rows).map((_, row) => valueAt(row, random));
}

const daily = seriesOf(400, (row, random) => 100 + 50 * Math.sin((2 * Math.PI * row) / 24) + random.normal(0, 3));

async function tested(model, values, { horizon = 1, stepMs = HOUR_MS, params = QUICK[model] ?? {} } = {}) {
  const definition = forecasters.find(({ name }) => name === model);
  const trial = { definition, params: definition.params.parse(params), horizon, device: 'cpu', seed: 1, files: {} };
  const { trained, tests } = await backtest([{ values, stepMs, originMs: 0 }], trial);
  const [{ actual, median, firstRow }] = tests;
  const mae = metricsOf(actual, median).mae;
  return { ...tests[0], trained, mae, ratio: mae / metricsOf(actual, values.subarray(firstRow - horizon)).mae };
}

describe.each(MODELS)('%s', (model) => {
  test.each([318, 350])('scrambling the rows from %i on changes no forecast made before', async (from) => {
    const horizon = 3;
    const scrambled = daily.map((value, row) => (row < from ? value : ((row * 7919) % 5000) - 1000));
    const [clean, changed] = [await tested(model, daily, { horizon }), await tested(model, scrambled, { horizon })];
    // Row 320 is the first test row, so with 318 the only untouched forecast is the one made as training ends.
    const kept = from + horizon - clean.firstRow;
    for (const column of ['lower', 'median', 'upper']) {
      expect(changed[column].subarray(0, kept)).toEqual(clean[column].subarray(0, kept));
    }
    expect(changed.upper).not.toEqual(clean.upper);
  });

  test.each([0, 7.5])('a constant %d is forecast as it is', async (level) => {
    const { lower, median, upper } = await tested(model, new Float64Array(60).fill(level));
    for (const value of [...lower, ...median, ...upper]) expect(value).toBeCloseTo(level, 6);
  });

  test('the shortest series gives finite, ordered quantiles', async () => {
    const { lower, median, upper } = await tested(model, Float64Array.of(3, -1, 4, 0, 5, 9, -2));
    expect(
      [...median].every(
        (value, row) => Number.isFinite(upper[row] - lower[row]) && lower[row] <= value && value <= upper[row],
      ),
    ).toBe(true);
  });

  test('magnitude does not matter', async () => {
    const { ratio } = await tested(model, daily);
    for (const factor of [1e-150, 1e150]) {
      expect(
        (
          await tested(
            model,
            daily.map((value) => value * factor),
          )
        ).ratio / ratio,
      ).toBeCloseTo(1, 0.7);
    }
  });
});

test.each(['xgboost', 'lstm', 'arima', 'linear'])('%s learns a daily cycle nearly down to its noise', async (model) => {
  // Noise alone gives a mean error of 2.4, and the last value one of 42.
  expect((await tested(model, daily, { horizon: 6 })).mae).toBeLessThan(3.6);
});

test('xgboost foresees a daily spike out of nothing', async () => {
  const values = seriesOf(2000, (row) => (row % 96 === 40 ? 500 : 0));
  expect((await tested('xgboost', values, { stepMs: HOUR_MS / 4, params: {} })).ratio).toBeLessThan(0.1);
});

test('xgboost finds a cycle that is no hour, day or week', async () => {
  const values = seriesOf(1500, (row, random) => (row % 85 < 3 ? 300 : 100) + random.normal());
  expect((await tested('xgboost', values, { stepMs: 60_000, params: {} })).ratio).toBeLessThan(0.4);
});

test('xgboost does little worse than the last value on a series that changes its ways', async () => {
  let level = 100;
  const values = seriesOf(1500, (row, random) => {
    if (row >= 1200 && row % 15 === 0) level = random.uniform(0, 5000);
    return level + random.normal();
  });
  expect((await tested('xgboost', values)).ratio).toBeLessThan(1.05);
});

test('arima recovers an autoregression, and differences a random walk', async () => {
  let value = 0;
  const stepped = (memory) =>
    seriesOf(2000, (_row, random) => {
      value = memory * value + random.normal();
      return 1000 + value;
    });
  const [settling, walk] = [await tested('arima', stepped(0.5)), await tested('arima', stepped(1))];
  expect(settling.mae).toBeCloseTo(Math.sqrt(2 / Math.PI), 1);
  expect(settling.trained.note).toMatch(/^ARIMA\(\d,0,/);
  expect(walk.trained.note).toMatch(/^ARIMA\(\d,1,/);
});

test('auto picks the rule that is exact, and a model where rules are not', async () => {
  const params = { candidates: ['last-value', 'seasonal-naive', 'arima'] };
  const repeating = seriesOf(400, (row) => ((row % 24) * 7919) % 101);
  expect((await tested('auto', repeating, { params })).trained.model).toBe('seasonal-naive');
  expect((await tested('auto', daily, { params })).trained.model).toBe('arima');
});

test('the band covers nine in ten of skewed errors, and widens where they do', async () => {
  const values = seriesOf(3000, (row, random) => 100 + random.exponential(row % 24 < 12 ? 1 : 8));
  const { actual, median, upper, firstRow } = await tested('xgboost', values);
  const widthAt = (hour) =>
    upper.reduce((sum, top, row) => sum + ((firstRow + row) % 24 === hour ? top - median[row] : 0), 0);
  expect(actual.filter((value, row) => value <= upper[row]).length / actual.length).toBeCloseTo(0.9, 1.3);
  expect(widthAt(13) / widthAt(1)).toBeGreaterThan(2);
});
