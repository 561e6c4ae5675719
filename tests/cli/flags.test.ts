import { join } from 'node:path';
import { openScenario, runScenario } from '@cloudtick/engine';
import { expect, test } from 'vitest';
import { compare, simulate } from '../../engine/src/library.ts';
import { cloudtick } from '../support/cli.ts';
import { jobTable, scratch, seriesTable } from '../support/scratch.ts';
import { sourceOf, summaryOf } from '../support/simulate.ts';

const FILES = { 'jobs.csv': jobTable(['0,10,1', '5,10,1']), 'load.csv': seriesTable([1, 2]) };

test("a service's flag is refused where there is no service, and takes what its key takes", async () => {
  const folder = scratch(FILES);
  await expect(openScenario(join(folder, 'jobs.csv'), { scaler: 'hpa' })).rejects.toThrow(
    '--scaler: describes a service',
  );
  const args = 'run load.csv --unit cores --startup 1m --replica-capacity 500m --scaler static --json'.split(' ');
  expect(JSON.parse((await cloudtick(args, folder)).stdout).services[0].peakReplicas).toBe(2);
});

test('a setting that cannot work says which would', async () => {
  const source = sourceOf({ jobs: { trace: 'jobs.csv' }, scheduler: { policy: 'easy', depth: 5 } }, FILES);
  expect(() => source.withSettings(['services[0].name=a'])).toThrow('Write services.0.name.');
  await expect(runScenario(source.withSettings(['scheduler.policy=sjf']))).rejects.toThrow(
    "--set 'scheduler={policy: sjf}'",
  );
  await expect(runScenario(source.withSettings(['scheduler={policy: sjf}']))).resolves.toBeDefined();
});

test('init refuses a file in place of a folder', async () => {
  expect(await cloudtick(['init', 'jobs.csv'], scratch(FILES))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('is a file, not a folder'),
  });
});

test('the library takes a path, an object or an opened scenario', async () => {
  const trace = join(scratch(FILES), 'jobs.csv');
  for (const scenario of [trace, { jobs: { trace } }, await openScenario(trace)]) {
    expect((await simulate(scenario)).summary.jobs.makespanSeconds).toBe(15);
    const { summary } = await compare(scenario, { schedulers: ['fifo', 'sjf'], load: 0.9, threads: 1 });
    expect(summary.policies).toHaveLength(2);
  }
});

test('series that were recorded at different times are said to be', async () => {
  const services = ['a', 'b'].map((name) => ({ name, demand: { series: `${name}.csv` } }));
  const files = { 'a.csv': 'time_h,v\n0,1\n1,1\n', 'b.csv': 'time_h,v\n5,1\n6,1\n' };
  expect((await summaryOf({ services }, files)).assumptions.join()).toContain('recorded 5 h apart');
});

test('--hpa with a ScaledObject scales as KEDA does', async () => {
  const trigger = { type: 'prometheus', metadata: { threshold: '10' } };
  const spec = { scaleTargetRef: { name: 'web' }, triggers: [trigger] };
  const manifest = { apiVersion: 'keda.sh/v1alpha1', kind: 'ScaledObject', metadata: { name: 'web' }, spec };
  const folder = scratch({ ...FILES, 'keda.json': manifest });
  const facts = { unit: 'rps', startup: '1m', hpa: join(folder, 'keda.json') };
  const { summary } = await simulate(await openScenario(join(folder, 'load.csv'), facts));
  expect(summary.services[0].policy).toBe('keda');
});
