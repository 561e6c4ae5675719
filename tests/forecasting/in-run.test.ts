import { readFileSync } from 'node:fs';
import { builtIns } from '@cloudtick/engine';
import { Random } from '@cloudtick/kernel';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { seriesTable } from '../support/scratch.ts';
import { simulate, summaryOf } from '../support/simulate.ts';

const HOUR_S = 3600;
const model = (name) => readFileSync(`tests/fixtures/onnx/${name}-lags24.onnx`);

function hourly(hours, valueAt = (hour) => 100 + 50 * Math.sin((2 * Math.PI * hour) / 24), seed = 1) {
  const random = new Random(seed, 'test');
  return seriesTable(
    Array.from({ length: hours }, (_, hour) => valueAt(hour) + random.normal(0, 3)),
    HOUR_S,
  );
}

function scenarioOf(predictor = {}, files = ['web.csv'], rest = {}) {
  const services = files.map((series) => ({
    name: series,
    demand: { series },
    replica: { capacity: 10, startup: '30m' },
    scaler: { policy: 'predictive' },
  }));
  return { tick: '15m', services, predictor, ...rest };
}

const reportOf = async (...args) => (await summaryOf(...args)).actors.predictor;

test('with too little to train on, rules stand in, and they take up a daily cycle', async () => {
  const report = await reportOf(scenarioOf({}, undefined, { measureFrom: '2d' }), { 'web.csv': hourly(90) });
  expect(report).toMatchObject({ model: 'xgboost', device: 'cpu', trainings: 0, series: [{ model: 'cold start' }] });
  expect(report.series[0].mae).toBeLessThan(0.6 * report.series[0].lastValueMae);
});

test.each([
  {},
  { model: 'lstm', epochs: 3 },
  { model: 'arima' },
  { model: 'auto', candidates: ['last-value', 'linear'] },
])('%j trains as the history grows, and reports its errors', async (predictor) => {
  const report = await reportOf(scenarioOf(predictor, undefined, { measureFrom: '10d' }), { 'web.csv': hourly(450) });
  const [{ mae, lastValueMae, coverage, forecasts }] = report.series;
  expect(report.trainings).toBeGreaterThanOrEqual(4);
  expect(forecasts).toBe(450 - 240 - 1);
  expect(mae).toBeLessThan(0.4 * lastValueMae);
  expect(Math.abs(coverage - 0.9)).toBeLessThan(0.06);
});

test('retrain sets the schedule', async () => {
  // The first training is at hour 97.
  const report = await reportOf(scenarioOf({ model: 'linear', retrain: '2d', drift: 100 }), { 'web.csv': hourly(300) });
  expect(report).toMatchObject({ trainings: 5, trainingsOnDrift: 0 });
});

test('a change of pattern brings a training forward, and that lowers the error', async () => {
  const files = { 'web.csv': hourly(700, (hour) => 100 + 50 * Math.sin((2 * Math.PI * hour) / (hour < 300 ? 24 : 7))) };
  const run = (drift) =>
    reportOf(scenarioOf({ model: 'linear', retrain: '100d', drift }, undefined, { measureFrom: '20d' }), files);
  const [watchful, blind] = [await run(1.5), await run(1000)];
  expect(watchful.trainingsOnDrift).toBeGreaterThan(0);
  expect(blind.trainings).toBe(1);
  expect(watchful.series[0].mae).toBeLessThan(0.5 * blind.series[0].mae);
});

test('services of any size, phase and length share a model and each get their own forecasts', async () => {
  const sizes = [1, 3, 10, 30, 100, 300];
  const files = Object.fromEntries(
    sizes.map((size, at) => [
      `${at}.csv`,
      hourly(at === 2 ? 280 : 320, (hour) => size * (100 + 50 * Math.sin((2 * Math.PI * hour) / 24 + at)), at),
    ]),
  );
  const scenario = scenarioOf({ mostModels: 1, drift: 100 }, Object.keys(files), { measureFrom: '10d' });
  const { trainings, series } = await reportOf(scenario, files);
  expect(trainings).toBe(3);
  expect(series.map(({ name }) => name)).toEqual(Object.keys(files));
  for (const { mae, lastValueMae } of series) expect(mae).toBeLessThan(0.5 * lastValueMae);
});

test.each(['xgboost', 'lstm'])("a user's %s file forecasts in a run, and is one of its inputs", async (name) => {
  const scenario = scenarioOf({ onnx: 'own.onnx', step: '1h', lags: 24 }, undefined, { measureFrom: '2d' });
  const { actors, inputs } = await summaryOf(scenario, { 'web.csv': hourly(200), 'own.onnx': model(name) });
  expect(actors.predictor).toMatchObject({ model: 'onnx', trainings: 0 });
  expect(actors.predictor.series[0].mae).toBeLessThan(3.5);
  expect(inputs.map(({ path }) => path)).toContainEqual(expect.stringMatching(/own\.onnx$/));
});

test.each([
  [{ onnx: 'own.onnx' }, /step.*is required with your own model/],
  [{ onnx: 'own.onnx', step: '1h', lags: 12 }, /its input is float32 \[any, 24\].*\[batch, 12\]/s],
  [{ onnx: 'web.csv', step: '1h' }, /is not an ONNX model/],
  [{ onnx: 'gone.onnx', step: '1h' }, /no such file/],
  [{ step: '1s' }, /past the limit of 1000 steps/],
  [{ model: 'xgbost' }, /Did you mean "xgboost"/],
])('%j is refused', async (predictor, message) => {
  const run = simulate(scenarioOf(predictor), { 'web.csv': hourly(30), 'own.onnx': model('xgboost') });
  await expect(run).rejects.toMatchObject({ name: 'InputError', message: expect.stringMatching(message) });
});

function withRule(forecast) {
  const rule = { name: 'mine', description: '', params: z.strictObject({}), create: () => ({ forecast }) };
  const catalog = { ...builtIns, forecasters: [rule] };
  return simulate(scenarioOf({ model: 'mine' }), { 'web.csv': hourly(30) }, { catalog });
}

test("a plug-in's own quantile is used as it is", async () => {
  const { timeline } = await withRule(() => ({ median: [120], upper: [170] }));
  const values = (name) => new Set(timeline.find((track) => track.name === name).max.filter((value) => value !== null));
  expect([values('forecast'), values('forecastUpper')]).toEqual([new Set([120]), new Set([170])]);
});

test.each([[[]], [[Number.NaN]], [undefined], [7]])(
  'a plug-in that returns %j is named in the error',
  async (answer) => {
    await expect(withRule(() => answer)).rejects.toThrow(/"mine" must return 1 finite numbers/);
  },
);
