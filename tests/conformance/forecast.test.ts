import { readdirSync, readFileSync } from 'node:fs';
import { forecast } from '@cloudtick/engine/forecast';
import { beforeAll, describe, expect, test } from 'vitest';
import { dataFile } from './data.ts';

const geometricMean = (values) => Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

describe.each([
  { horizon: 1, mostXgboost: 0.56, mostLstm: 0.6 },
  { horizon: 6, mostXgboost: 0.58, mostLstm: 0.62 },
])('on the eight clean series, $horizon ahead', ({ horizon, mostXgboost, mostLstm }) => {
  const results = [];
  const of = (model) => results.filter((result) => result.model === model);
  const ratios = (model) => of(model).map(({ mae }, at) => mae / of('last-value')[at].mae);

  beforeAll(async () => {
    for (const file of readdirSync(dataFile('series-clean'))) {
      const { summary } = await forecast(dataFile(`series-clean/${file}`), { models: ['xgboost', 'lstm'], horizon });
      results.push(...summary.results);
    }
  }, 600_000);

  test.each([
    ['last_value', 'last-value', 1e-5],
    ['seasonal_naive_1d', 'seasonal-naive', 1e-5],
    ['linear_lags', 'linear', 0.02],
  ])('the %s baseline agrees with an independent implementation', (theirs, ours, tolerance) => {
    const rows = readFileSync(dataFile('forecast-baselines.csv'), 'utf8')
      .trim()
      .split(/\r?\n/)
      .map((line) => line.split(','));
    expect(of(ours)).toHaveLength(8);
    for (const { series, mae, testPoints } of of(ours)) {
      const [, , , expected, points] = rows.find((row) => row.slice(0, 3).join() === [series, horizon, theirs].join());
      expect(testPoints).toBe(Number(points));
      expect(Math.abs(mae / expected - 1), series).toBeLessThan(tolerance);
    }
  });

  test('xgboost beats the last value by the stated margin, and loses badly on no series', () => {
    expect(geometricMean(ratios('xgboost'))).toBeLessThan(mostXgboost);
    expect(Math.max(...ratios('xgboost'))).toBeLessThan(1.05);
  });

  test('lstm beats linear', () => {
    expect(geometricMean(ratios('lstm'))).toBeLessThan(Math.min(mostLstm, geometricMean(ratios('linear'))));
  });

  test.each(['xgboost', 'lstm'])("%s's 90th percentile covers 87 to 93 percent on every series", (model) => {
    expect(of(model).filter(({ coverage }) => coverage < 0.87 || coverage > 0.93)).toEqual([]);
  });
});
