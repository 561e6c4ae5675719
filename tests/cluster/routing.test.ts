import { prepareRun } from '@cloudtick/engine';
import { expect, test } from 'vitest';
import { jobTable, seriesTable } from '../support/scratch.ts';
import { sourceOf, summaryOf } from '../support/simulate.ts';

const site = (name, count, more) => ({ name, hosts: [{ count, cpu: 8, ...more }] });
const scenarioOf = (datacenters, more) => ({ datacenters, jobs: { trace: 'jobs.csv' }, ...more });
const two = [site('east', 1), site('west', 3)];

async function idsByShard(scenario, table) {
  const { jobs } = await prepareRun(sourceOf(scenario, { 'jobs.csv': table, 'load.csv': seriesTable([1, 2]) }), {
    instances: true,
  });
  return jobs.workloads.map(({ ids }) => Array.from(ids, Number));
}

test('jobs are shared out by capacity, and the seed decides how', async () => {
  const table = jobTable(Array.from({ length: 4000 }, (_, at) => `${at},5,1`));
  const [east, west] = await idsByShard(scenarioOf(two), table);
  expect(east.length + west.length).toBe(4000);
  expect(east.length / 4000).toBeCloseTo(0.25, 1);
  expect((await idsByShard(scenarioOf(two), table))[0]).toEqual(east);
  expect((await idsByShard(scenarioOf(two, { seed: 2 }), table))[0]).not.toEqual(east);
});

test('linked tasks stay together, and keep their order of dependence', async () => {
  const rows = Array.from({ length: 300 }, (_, at) => `0,10,1,${at >= 100 ? at - 100 : ''}`);
  const table = jobTable(rows, 'submit_s,runtime_s,cores,parents');
  const roomy = scenarioOf([site('east', 20), site('west', 20)]);
  for (const ids of await idsByShard(roomy, table)) {
    expect(ids.length).toBeGreaterThan(60);
    for (const id of ids) expect(ids).toContain(id % 100);
  }
  expect((await summaryOf(roomy, { 'jobs.csv': table })).jobs).toMatchObject({ completed: 300, makespanSeconds: 30 });
});

test('a named datacenter holds for the whole group', async () => {
  const rows = Array.from({ length: 40 }, (_, at) => (at < 20 ? '0,1,1,,' : `1,1,1,${at - 20},east`));
  const [east, west] = await idsByShard(scenarioOf(two), jobTable(rows, 'submit_s,runtime_s,cores,parents,datacenter'));
  expect([east.length, west.length]).toEqual([40, 0]);
});

test('a task goes where a node is large enough, and one that fits nowhere is rejected', async () => {
  const rows = [...Array(50).fill('0,1,1,1'), '0,1,99,0'];
  const scenario = scenarioOf([site('plain', 50), site('gpu', 1, { gpu: 2 })]);
  const { jobs } = await summaryOf(scenario, { 'jobs.csv': jobTable(rows, 'submit_s,runtime_s,cores,gpus') });
  expect(jobs).toMatchObject({ submitted: 51, completed: 50, rejected: 1 });
});

test('a datacenter with no work stays on until the run ends', async () => {
  const priced = [site('east', 1, { pricePerHour: 1 }), site('west', 1, { pricePerHour: 2 })];
  const table = jobTable(['0,3600,1,east'], 'submit_s,runtime_s,cores,datacenter');
  expect((await summaryOf(scenarioOf(priced), { 'jobs.csv': table })).cost).toBeCloseTo(3);
});

test.each([
  [{}, ['0,1,1,,eats'], /unknown datacenter "eats"\n.*"east"/],
  [{}, ['0,1,1,,east', '0,1,1,0,west'], /names the datacenter "west", but is linked to one that names "east"/],
  [
    { services: [{ datacenter: 'wset', demand: { series: 'load.csv' } }] },
    ['0,1,1,,'],
    /services\.0\.datacenter: .*\n.*"west"/,
  ],
])('a wrong name is refused (%#)', async (more, rows, message) => {
  const table = jobTable(rows, 'submit_s,runtime_s,cores,parents,datacenter');
  await expect(idsByShard(scenarioOf(two, more), table)).rejects.toThrow(message);
});
