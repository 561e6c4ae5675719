import { expect, test } from 'vitest';
import { randomSource, trafficTable } from '../../bench/inputs.js';
import { seriesTable } from '../support/scratch.ts';
import { summaryOf } from '../support/simulate.ts';

async function outcome(load, { risk = 0.01, predictor = {}, ...service } = {}) {
  const web = {
    demand: { series: 'load.csv' },
    replica: { capacity: 10, startup: '4m' },
    scaler: { policy: 'predictive', risk },
    ...service,
  };
  const scenario = { tick: '1m', services: [web], predictor: { model: 'last-value', ...predictor } };
  return (await summaryOf(scenario, { 'load.csv': load })).services[0];
}

test.each([
  ['samples as long as a forecast step', 300, {}],
  ['samples that vary within a forecast step', 60, { step: '15m' }],
])('the overloaded share follows the risk, with %s', async (_, stepSeconds, predictor) => {
  const load = trafficTable(randomSource(3), { days: 10, stepSeconds, mean: 1000 });
  const [careful, bold] = [
    await outcome(load, { risk: 0.005, predictor }),
    await outcome(load, { risk: 0.05, predictor }),
  ];
  expect(careful.overloadedShare / 0.005).toBeCloseTo(1, 0);
  expect(bold.overloadedShare / 0.05).toBeCloseTo(1, 0);
  expect(bold.replicaHours).toBeLessThan(careful.replicaHours);
});

test('steady demand gets no margin, and none gets the minimum', async () => {
  expect((await outcome(seriesTable(Array(600).fill(95), 300))).meanReplicas).toBeCloseTo(10, 1);
  expect((await outcome(seriesTable(Array(600).fill(0), 300))).meanReplicas).toBe(1);
});

test('bursts that come out of a calm are met with a margin of their own size', async () => {
  const random = randomSource(5);
  const load = Array.from({ length: 4000 }, (_, row) => 20 + random() + (row % 97 < 2 ? 3000 + 1000 * random() : 0));
  const { overloadedShare, meanReplicas } = await outcome(seriesTable(load, 300), { risk: 0.02 });
  expect(overloadedShare).toBeLessThan(0.1);
  expect(meanReplicas).toBeLessThan(600);
});

test('it keeps no margin above a level that demand never passes', async () => {
  const random = randomSource(7);
  const load = Array.from({ length: 2000 }, () => Math.min(1000, 400 + 900 * random()));
  expect((await outcome(seriesTable(load, 300))).meanReplicas).toBeLessThan(103);
});

test('it climbs out of CPU saturation, which hides the true demand', async () => {
  const load = seriesTable([...Array(24).fill(2), ...Array(24).fill(12)], 300);
  const service = await outcome(load, {
    demand: { series: 'load.csv', unit: 'cores' },
    replica: { cpu: 1, startup: '1m' },
  });
  expect(service.overloadedTimeShare).toBeLessThan(0.1);
});
