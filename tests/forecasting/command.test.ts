import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { forecast } from '@cloudtick/engine/forecast';
import { expect, test } from 'vitest';
import { cloudtick, cloudtickJson } from '../support/cli.ts';
import { scratch, seriesTable } from '../support/scratch.ts';
import { sourceOf, summaryOf } from '../support/simulate.ts';

const load = Array.from(
  { length: 300 },
  (_, hour) => 100 + 50 * Math.sin((2 * Math.PI * hour) / 24) + ((hour * 7919) % 13),
);
const folderOf = (files = {}) => scratch({ 'load.csv': seriesTable(load, 3600), ...files });
const rowsOf = (file) =>
  readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split(','));
const scored = async (input, options) => (await forecast(input, options)).summary;

test('it scores the model beside the baselines, and writes its forecasts and a report', async () => {
  const folder = folderOf();
  const { results } = await cloudtickJson(
    ['forecast', 'load.csv', '--horizon', '3', '--predictions', 'p.csv', '--out', 'out'],
    folder,
  );
  expect(results.map(({ model }) => model)).toEqual(['xgboost', 'last-value', 'seasonal-naive', 'linear', 'arima']);
  for (const result of results) {
    expect(result).toMatchObject({ horizon: 3, testPoints: 60 });
    for (const key of ['mae', 'rmse', 'mse', 'r2', 'evs', 'mape']) expect(result[key]).toBeTypeOf('number');
  }
  const maeOf = (errors) => errors.reduce((sum, error) => sum + Math.abs(error), 0) / errors.length;
  const [head, ...rows] = rowsOf(join(folder, 'p.csv'));
  expect(head).toEqual(['timestamp', 'actual', 'predicted']);
  expect(rows[0].slice(0, 2)).toEqual(['1970-01-11T00:00:00Z', String(load[240])]);
  expect(results[0].mae).toBeCloseTo(maeOf(rows.map(([, actual, predicted]) => actual - predicted)), 9);
  expect(results[1].mae).toBeCloseTo(maeOf(load.slice(240).map((value, row) => value - load[237 + row])), 9);
  expect(rowsOf(join(folder, 'out/forecasts.csv'))[0]).toEqual([...head, 'p10', 'p90']);
  expect(readFileSync(join(folder, 'out/report.html'), 'utf8')).toContain('10% to 90%');
});

test.each(['xgboost', 'lstm', 'paper-xgboost', 'linear', 'arima'])(
  'an exported %s loads again, to the same scores',
  async (model) => {
    const folder = folderOf();
    const [file, onnx] = [join(folder, 'load.csv'), join(folder, 'model.onnx')];
    const options = { models: [model], horizon: 4, settings: model === 'lstm' ? ['epochs=2'] : [] };
    const [plain] = (await scored(file, options)).results;
    const [exported] = (await scored(file, { ...options, export: onnx })).results;
    const [loaded] = (await scored(file, { onnx, horizon: 4 })).results;
    expect(exported).toEqual(plain);
    expect(loaded).toEqual({ ...plain, model: 'onnx', note: undefined });
  },
);

test('an exported model serves a run, and says when it does not reach far enough or has another step', async () => {
  const folder = folderOf();
  const [series, onnx] = [join(folder, 'load.csv'), join(folder, 'model.onnx')];
  await forecast(series, { horizon: 2, export: onnx });
  const run = (startup, predictor) =>
    summaryOf({
      tick: '15m',
      measureFrom: '10d',
      services: [{ name: 'web', demand: { series }, replica: { startup }, scaler: { policy: 'predictive' } }],
      predictor,
    });
  const [{ mae, lastValueMae }] = (await run('90m', { onnx })).actors.predictor.series;
  expect(mae).toBeLessThan(0.6 * lastValueMae);
  await expect(run('5h', { onnx })).rejects.toThrow(/has a horizon of 2.*--horizon 6/s);
  await expect(run('5m', { onnx, step: '30m' })).rejects.toThrow(/trained on steps of 1h, not 30m/);
});

test('--each forecasts every column, and a missing step repeats the one before', async () => {
  const lines = load
    .map((value, hour) => `${hour * 3600},${value},${1000 - 2 * value}`)
    .filter((_, hour) => hour !== 250);
  const folder = scratch({ 'two.csv': `time,cpu,free\n${lines.join('\n')}\n` });
  const predictions = join(folder, 'p.csv');
  const { series, results } = await scored(join(folder, 'two.csv'), { each: true, mostModels: 1, predictions });
  expect(series).toMatchObject([{ name: 'cpu', samples: 300 }, { name: 'free' }]);
  expect(series[0].notes.join()).toMatch(/repeat the step before/);
  for (const own of [results.slice(0, 2), results.slice(5, 7)]) expect(own[0].mae).toBeLessThan(0.6 * own[1].mae);
  expect(rowsOf(predictions)[11]).toEqual([expect.any(String), String(load[249]), expect.any(String), 'cpu']);
});

test("a generated workload gives the paper's two tables", async () => {
  const source = sourceOf({ jobs: { generate: { jobs: 300 } } });
  const { page } = await forecast(source, { models: ['paper-xgboost'], reading: { step: '1h' } });
  expect(page.sections[0].table.rows.map(([name]) => name)).toEqual(['cpu', 'memory', 'gpu', 'disk']);
  expect(page.sections.slice(1).map(({ table, charts }) => [table.rows.length, charts.length])).toEqual(
    Array(4).fill([5, 2]),
  );
});

test.each([
  [{ models: ['lstn'] }, /--model: "lstn" is not known\s+Did you mean "lstm"/],
  [{ settings: ['depht=3'] }, /Did you mean "depth"/],
  [{ horizon: 200 }, /has 300 steps, and a horizon of 200 needs 504/],
  [{ horizon: 1001 }, /--horizon.*1 to 1000/],
  [{ models: ['last-value'], export: 'never.onnx' }, /learns nothing/],
  [{ onnx: 'tests/fixtures/onnx/lstm-lags24.onnx' }, /--step: is required with your own model/],
  [{ resources: ['gpu'] }, /does not apply to a series/],
])('%j is refused', async (options, message) => {
  await expect(forecast(join(folderOf(), 'load.csv'), options)).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(message),
  });
});

test('it never writes over its input', async () => {
  const folder = folderOf();
  const { status, stderr } = await cloudtick(['forecast', 'load.csv', '--predictions', './load.csv'], folder);
  expect([status, stderr]).toEqual([2, expect.stringContaining('would replace')]);
  expect(readFileSync(join(folder, 'load.csv'), 'utf8')).toBe(seriesTable(load, 3600));
  expect(existsSync(join(folder, 'runs'))).toBe(false);
});
