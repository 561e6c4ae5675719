import { expect, test } from 'vitest';
import { jobTable, seriesTable } from '../support/scratch.ts';
import { summaryOf } from '../support/simulate.ts';

const datacenters = [
  { name: 'plain', hosts: [{ count: 20, cpu: 4 }] },
  { name: 'gpu', hosts: [{ count: 2, cpu: 8, gpu: 1 }] },
];

test('a task that spans nodes goes to a datacenter that has all that it needs', async () => {
  const files = { 'jobs.csv': jobTable(Array(20).fill('0,10,16,2'), 'submit_s,runtime_s,cores,gpus') };
  const { jobs } = await summaryOf({ datacenters, jobs: { trace: 'jobs.csv', spanNodes: true } }, files);
  expect(jobs.completed).toBe(20);
});

test('a replica that no machine could hold is refused', async () => {
  const run = (cpu, datacenter) =>
    summaryOf(
      { datacenters, services: [{ datacenter, demand: { series: 'load.csv' }, replica: { cpu, capacity: 10 } }] },
      { 'load.csv': seriesTable([1, 2]) },
    );
  expect((await run(8)).services[0].overloadedShare).toBe(0);
  await expect(run(8, 'plain')).rejects.toThrow('replica: is too big for every machine in plain');
  await expect(run(9)).rejects.toThrow('replica: is too big for every machine\n');
});

test('a task that is confined to a pool of no VMs is rejected, and blocks nobody', async () => {
  const vms = [
    { name: 'some', cpu: 1 },
    { name: 'none', cpu: 1, count: 0 },
  ];
  const scheduler = { pools: [{ groups: ['none'], jobTypes: ['ml'], affinity: 'require' }] };
  const files = { 'jobs.csv': jobTable(['0,10,1,ml', '0,10,1,etl'], 'submit_s,runtime_s,cores,job_type') };
  const { jobs } = await summaryOf({ datacenters: [{ vms }], scheduler, jobs: { trace: 'jobs.csv' } }, files);
  expect(jobs).toMatchObject({ completed: 1, rejected: 1 });
});
