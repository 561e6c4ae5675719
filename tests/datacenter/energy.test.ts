import { expect, test } from 'vitest';
import { seriesTable } from '../support/scratch.ts';
import { summaryOf } from '../support/simulate.ts';
import { runJobs } from './rows.ts';

const power = { idleWatts: 100, maxWatts: 300 };
const SPEC_POWER = [51.4, 100, 109, 120, 131, 149, 161, 175, 189, 201, 214];
const kwh = (wattSeconds) => wattSeconds / 3_600_000;
const sum = (values) => values.reduce((total, value) => total + value, 0);

test('an idle host draws idle power, and one that is off draws none and costs nothing', async () => {
  const hosts = (more) => ({ hosts: [{ count: 2, cpu: 4, power, pricePerHour: 3600, ...more }] });
  const on = await runJobs(hosts(), ['0,1000,2']);
  expect(on.site.energyKwh).toBeCloseTo(kwh(1000 * (200 + 100)), 9);
  const off = await runJobs(hosts({ powerOff: { after: '100s' } }), ['0,1000,2']);
  expect(off.site.energyKwh).toBeCloseTo(kwh(1000 * 200 + 100 * 100), 9);
  expect(off.site.cost).toBeCloseTo(1100, 6);
});

test('work waits for a host that is off, but a host is not turned off between two tasks', async () => {
  const datacenter = { hosts: [{ cpu: 1, power, powerOff: { after: '0s', startup: '30s' } }] };
  const { times, site, summary } = await runJobs(datacenter, ['0,10,1', '0,10,1', '100,10,1']);
  expect(times).toEqual([
    [0, 10],
    [10, 20],
    [130, 140],
  ]);
  expect(summary.jobs.maxWaitSeconds).toBe(30);
  expect(site.energyKwh).toBeCloseTo(kwh(30 * 300 + 30 * 100), 9);
});

test('a power table is read between its points', async () => {
  const { site } = await runJobs({ hosts: [{ cpu: 20, power: { watts: SPEC_POWER } }] }, ['100,100,3', '150,100,17']);
  expect(site.energyKwh).toBeCloseTo(kwh(100 * 51.4 + 50 * 104.5 + 50 * 214 + 50 * 195), 9);
});

test('usage that ramps across a power table is integrated exactly', async () => {
  const types = { only: { duration: ['10h', '10h'], cpu: [10, 10], tasks: { read: 'ingestion' } } };
  const scenario = {
    datacenters: [{ hosts: [{ cpu: 10, power: { watts: SPEC_POWER } }] }],
    jobs: { generate: { jobs: 1, tasksPerJob: 1, instancesPerTask: 1, window: '1s', types } },
  };
  const [site] = (await summaryOf(scenario)).datacenters;
  const offset = site.cpuUtilisation - 0.6;
  expect(Math.abs(offset)).toBeLessThan(0.05);
  const wattsAt = (progress) => {
    const at = 10 * (0.4 + 0.4 * progress + offset);
    return SPEC_POWER[Math.floor(at)] * (1 - (at % 1)) + SPEC_POWER[Math.floor(at) + 1] * (at % 1);
  };
  const meanWatts = sum(Array.from({ length: 10_000 }, (_, step) => wattsAt((step + 0.5) / 10_000))) / 10_000;
  expect(site.energyKwh).toBeCloseTo(meanWatts / 100, 6);
});

test('carbon follows a constant, or a series whose last value holds', async () => {
  const hosts = [{ cpu: 1, power: { idleWatts: 1000, maxWatts: 2000 } }];
  const carbonOf = async (carbon) => {
    const files = { 'grid.csv': seriesTable([100, 500], 3600) };
    return (await runJobs({ hosts, carbon }, ['1800,9000,1'], { files })).site.carbonKg;
  };
  expect(await carbonOf({ gramsPerKwh: 400 })).toBeCloseTo(5.5 * 0.4, 9);
  expect(await carbonOf({ series: 'grid.csv' })).toBeCloseTo(1.5 * 0.1 + 4 * 0.5, 9);
});

test('a job that fails is charged only until then', async () => {
  const datacenter = { hosts: [{ cpu: 1, power }] };
  const { rows, site } = await runJobs(datacenter, ['0,1000,1'], { duration: '1000s', jobs: { failureRate: 1 } });
  const [{ status, end }] = rows;
  expect(status).toBe('failed');
  expect(end).toBeLessThan(1000);
  expect(site.energyKwh).toBeCloseTo(kwh(300 * end + 100 * (1000 - end)), 9);
});

test.each([[[]], [[{ cpu: 16, pricePerHour: 2 }]]])(
  "the jobs' shares add up to the machines' energy and cost",
  async (vms) => {
    const datacenter = { hosts: [{ cpu: 16, power: { watts: SPEC_POWER }, pricePerHour: 5 }], vms };
    const { rows, site } = await runJobs(datacenter, ['0,1000,1', '100,300,8', '200,5000,3', '250,0,2', '300,70,12']);
    expect(sum(rows.map((row) => row.energyKwh))).toBeCloseTo(site.energyKwh, 9);
    expect(sum(rows.map((row) => row.cost))).toBeCloseTo(site.cost, 9);
    expect(rows[3].cost).toBe(0);
  },
);

test('a task that uses none of its cores is idle, not finished', async () => {
  const { times, site } = await runJobs({ hosts: [{ cpu: 1, power }] }, ['0,100,0']);
  expect(times).toEqual([[0, 100]]);
  expect(site.energyKwh).toBeCloseTo(kwh(100 * 100), 9);
});

test('hosts with a price are paid for beside hosts without one', async () => {
  const { summary } = await runJobs({ hosts: [{ cpu: 1 }, { cpu: 1, pricePerHour: 2 }] }, ['0,3600,1']);
  expect(summary.cost).toBe(2);
});
