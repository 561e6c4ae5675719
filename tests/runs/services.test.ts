import { expect, test } from 'vitest';
import { jobTable, seriesTable } from '../support/scratch.ts';
import { simulate, summaryOf } from '../support/simulate.ts';

const service = (rest) => ({
  name: 'web',
  demand: { series: 'load.csv' },
  replica: { capacity: 10, startup: '2m' },
  ...rest,
});

test('overload, drops and replica-hours are exact under a static scaler, whatever the tick', async () => {
  for (const tick of ['7s', '30s']) {
    const scenario = { tick, services: [service({ scaler: { policy: 'static' }, timeout: '30s' })] };
    const { services, cost } = await summaryOf(scenario, { 'load.csv': seriesTable([10, 20, 5, 5]) });
    expect(services[0]).toMatchObject({
      replicaHours: 4 / 60,
      requests: 2400,
      overloadedShare: 0.5,
      droppedRequests: 300,
    });
    expect(cost).toBeNull();
  }
});

test('a replica is paid for from its order, and serves only after its start-up', async () => {
  const scaler = { policy: 'threshold', up: 0.6, down: 0.4 };
  const scenario = { tick: '1m', services: [service({ scaler, replicas: { initial: 1 } })] };
  const { summary, decisions } = await simulate(scenario, { 'load.csv': seriesTable([5, 20, 20, 20, 20, 20]) });
  expect(decisions.filter(({ from, to }) => from !== to)).toMatchObject([{ timeSeconds: 120, from: 1, to: 4 }]);
  expect(summary.services[0].replicaHours).toBeCloseTo((2 * 1 + 4 * 4) / 60);
  expect(summary.services[0].overloadedShare).toBeCloseTo(60 / 105);
});

test('measureFrom leaves the warm-up out', async () => {
  const scenario = { measureFrom: '2m', services: [service({ scaler: { policy: 'static' } })] };
  const { services } = await summaryOf(scenario, { 'load.csv': seriesTable([10, 50, 5, 5]) });
  expect(services[0]).toMatchObject({ replicaHours: 2 / 60, requests: 600, overloadedShare: 0 });
});

test('replicas wait when the hosts have no room', async () => {
  const scenario = {
    datacenters: [{ hosts: [{ cpu: 2 }] }],
    services: [service({ replica: { capacity: 10, startup: '0s', cpu: 1 }, scaler: { policy: 'static' } })],
  };
  const { services } = await summaryOf(scenario, { 'load.csv': seriesTable([30, 15]) });
  expect(services[0].overloadedShare).toBeCloseTo(2 / 3);
  expect(services[0].unplacedTimeShare).toBe(1);
});

test('the wait for room lasts until a job frees it, and is null where replicas need no machine', async () => {
  const files = { 'load.csv': seriesTable([10, 20, 20, 20]), 'jobs.csv': jobTable(['0,150,1']) };
  const services = [service({ replica: { capacity: 10, startup: '0s', cpu: 1 }, scaler: { policy: 'clairvoyant' } })];
  const shareWith = async (rest) =>
    (await summaryOf({ services, jobs: { trace: 'jobs.csv' }, ...rest }, files)).services[0].unplacedTimeShare;
  expect(await shareWith({ datacenters: [{ hosts: [{ cpu: 2 }] }] })).toBeCloseTo(90 / 240);
  expect(await shareWith({ datacenters: [{ hosts: [{ cpu: 3 }] }] })).toBe(0);
  expect(await shareWith({})).toBeNull();
});
