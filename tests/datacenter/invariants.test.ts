import { serialize } from 'node:v8';
import { castOf, conduct } from '@cloudtick/coordinator';
import { actorFactory, prepareRun, runInProcess } from '@cloudtick/engine';
import { simulateInstances } from '@cloudtick/engine/workloads';
import { Outcome } from '@cloudtick/protocol';
import { Stage } from '@cloudtick/transport';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkTable } from '../../engine/src/workloads/checks.ts';
import { runTable } from '../../engine/src/workloads/run-table.ts';
import { runOverFaultyNetwork } from '../cluster/faulty-network.ts';
import { jobTable } from '../support/scratch.ts';
import { sourceOf, summaryOf } from '../support/simulate.ts';

const RUNS = 20;
const maybe = (...values) => fc.constantFrom(undefined, ...values);
const types = {
  short: { duration: ['0s', '20m'], cpu: [1, 8], memory: ['1Gi', '16Gi'], failureRate: 0.2, parents: ['long'] },
  long: {
    duration: ['20m', '3h'],
    cpu: ['500m', 9],
    gpu: [0, 1],
    tasks: { a: 'etl', b: 'training' },
    parents: ['short'],
  },
};
const host = fc.record({
  count: fc.integer({ min: 1, max: 5 }),
  cpu: fc.constantFrom(16, 32),
  memory: fc.constant('128Gi'),
  gpu: fc.constant(4),
  speed: fc.constantFrom(1, 0.7, 2),
  pricePerHour: fc.constant(1),
  power: fc.constantFrom({ idleWatts: 50, maxWatts: 200 }, { watts: [40, 90, 110, 150, 240] }),
  powerOff: maybe({}, { after: '0s', startup: '10m' }),
  failures: maybe({ every: '4h', repair: '20m' }),
});
const pool = (policies) =>
  fc.record({
    cpu: fc.constantFrom(4, 8),
    memory: fc.constant('32Gi'),
    gpu: fc.constant(1),
    pricePerHour: fc.constant(1),
    spotPricePerHour: fc.constant(0.3),
    count: fc.integer({ min: 1, max: 6 }),
    startup: fc.constantFrom('0s', '3m'),
    shutdown: fc.constantFrom('0s', '1m'),
    drain: maybe('0s', '10m'),
    spot: maybe({ interruptEvery: '3h' }, { interruptEvery: '3h', notice: '0s' }),
    scaler: fc.constantFrom(...policies),
  });
const SCALERS = [
  { policy: 'static' },
  { policy: 'threshold' },
  { policy: 'cluster-autoscaler', scanInterval: '2m', evictTasks: true },
];
const service = {
  demand: { generate: { mean: 30, duration: '8h', step: '20m', noise: 0.5 } },
  replica: { capacity: 10, cpu: 1, memory: '2Gi', shutdown: '5m' },
};

/** Scenarios with any mixture of layers. */
const scenarios = ({ scaled }) =>
  fc
    .record({
      seed: fc.nat(1000),
      hosts: fc.array(host, { maxLength: 2 }),
      vms: fc.array(pool(scaled ? SCALERS : SCALERS.slice(0, 1)), { maxLength: 2 }),
      vmPlacement: maybe('worst-fit', 'best-fit'),
      migration: maybe({ below: 0.6, every: '7m', memoryPerSecond: '100Mi' }),
      scheduler: fc.constantFrom(
        {},
        { interval: '1m' },
        { policy: 'easy' },
        { policy: 'drf' },
        { policy: 'priority', preempt: true },
      ),
      services: scaled ? fc.constantFrom([], [service]) : fc.constant([]),
      retries: fc.nat(2),
      startup: fc.constantFrom('0s', '20s'),
      spanNodes: fc.boolean(),
    })
    .map(({ hosts, vms, vmPlacement, migration, retries, spanNodes, startup, ...rest }) => ({
      ...rest,
      tick: '2m',
      datacenters: [{ hosts, vms, vmPlacement, migration: hosts.length * vms.length > 0 ? migration : undefined }],
      jobs: {
        retries,
        spanNodes,
        startup,
        generate: { jobs: 40, tasksPerJob: 3, instancesPerTask: 3, window: '6h', types },
      },
    }));

test('no work goes missing and nothing is over capacity, through faults, preemption, migration and scaling', async () => {
  const holds = async (scenario) => {
    const { run, outcome } = await simulateInstances(sourceOf(scenario));
    const { summary, timeline } = await run.resultOf(outcome);
    const { submitted, completed, failed, rejected, unfinished, reasons } = summary.jobs;
    expect([submitted, completed + failed + rejected + unfinished]).toEqual([40, 40]);
    expect(Object.values(reasons).reduce((sum, count) => sum + count, 0)).toBe(40 - completed);
    const table = runTable(run, outcome);
    expect(checkTable(table).flatMap(({ examples }) => examples)).toEqual([]);
    const instances = new Set(Array.from({ length: table.count }, (_, row) => table.instance(row)));
    expect(instances.size).toBe(run.jobs.workloads[0].tasks.instances.reduce((sum, count) => sum + count));
    expect(timeline.filter(({ mean }) => mean.some((value) => value < 0)).map(({ name }) => name)).toEqual([]);
    const charged = table.log.energyKwh?.reduce((sum, kwh) => sum + kwh, 0) ?? 0;
    expect(charged).toBeLessThanOrEqual((summary.energyKwh ?? 0) + 1e-6);
  };
  await fc.assert(fc.asyncProperty(scenarios({ scaled: true }), holds), { seed: 3, numRuns: RUNS });
});

test('with no scaler, neither the tick, the instance log nor an earlier run changes anything', async () => {
  const holds = async (scenario) => {
    const { ticks, ...first } = await summaryOf(scenario);
    const { run, outcome } = await simulateInstances(sourceOf({ ...scenario, tick: '7s' }));
    expect((await run.resultOf(outcome)).summary).toMatchObject(first);
  };
  await fc.assert(fc.asyncProperty(scenarios({ scaled: false }), holds), { seed: 4, numRuns: RUNS / 2 });
});

async function runWatching(run, atRest) {
  const stage = new Stage(run.setup, actorFactory(run.catalog));
  for (const address of castOf(run.setup.spec)) stage.spawn(address);
  return conduct(stage, run.jobs.batches(), (stepped) => atRest(stage, stepped)).finally(() => stage.close());
}

test('restoring from snapshots changes nothing', async () => {
  const holds = async (scenario) => {
    const run = await prepareRun(sourceOf(scenario), { instances: true });
    let rests = 0;
    const outcome = await runWatching(run, (stage) => {
      if (++rests % 37 === 0 && rests < 500) {
        for (const address of castOf(run.setup.spec)) stage.spawn(address, stage.snapshot(address));
      }
    });
    expect(await run.resultOf(outcome)).toEqual(await run.resultOf(await runInProcess(run)));
  };
  await fc.assert(fc.asyncProperty(scenarios({ scaled: true }), holds), { seed: 5, numRuns: RUNS / 5 });
});

test('every layer gives the same outcome over the wire', async () => {
  const hosts = [{ count: 3, cpu: 16, power: { watts: [1, 5, 6] }, powerOff: {}, failures: { every: '9h' } }];
  const vms = [{ cpu: 8, pricePerHour: 1, scaler: { policy: 'cluster-autoscaler', scanInterval: '10m' } }];
  const scenario = {
    datacenters: [{ hosts, vms, migration: {}, carbon: { gramsPerKwh: 300 } }],
    jobs: { generate: { jobs: 20, window: '4h', types: { short: { ...types.short, parents: ['short'] } } } },
  };
  const run = await prepareRun(sourceOf(scenario), { instances: true });
  const encoded = (outcome) => Buffer.from(Outcome.encode(outcome).finish()).toString('base64');
  expect(encoded((await runOverFaultyNetwork(run, 1)).outcome)).toBe(encoded(await runInProcess(run)));
});

test("a datacenter's memory does not grow with time, for a fixed amount of live work", async () => {
  const scenario = {
    tick: '1h',
    datacenters: [
      {
        hosts: [{ count: 8, cpu: 8, power: { watts: [1, 5, 6] }, powerOff: {}, failures: { every: '1d' } }],
        vms: [{ cpu: 4, spot: { interruptEvery: '3h' }, scaler: { policy: 'threshold' } }],
        migration: { every: '1h' },
      },
    ],
    jobs: { trace: 'jobs.csv', failureRate: 0.1, retries: 1 },
  };
  const files = {
    'jobs.csv': jobTable(Array.from({ length: 20_000 }, (_, id) => `${400 * id},${(id * 997) % 3000},2`)),
  };
  const sizes = [];
  await runWatching(await prepareRun(sourceOf(scenario, files)), (stage, { nowMs }) => {
    if (nowMs > (sizes.length + 1) * 10 * 86_400_000) sizes.push(serialize(stage.snapshot('datacenter-0')).length);
  });
  expect(sizes).toHaveLength(9);
  expect(sizes[8] - sizes[0]).toBeLessThan(10_000);
});
