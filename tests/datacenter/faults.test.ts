import { expect, test } from 'vitest';
import { runJobs } from './rows.ts';

const many = (count, row) => Array.from({ length: count }, (_, id) => row(id));

test('hosts fail at their rate, are down for their repair time, and draw nothing meanwhile', async () => {
  const power = { idleWatts: 1000, maxWatts: 1000 };
  const hosts = [{ count: 100, cpu: 1, power, failures: { every: '9h', repair: '1h' } }];
  const { site } = await runJobs({ hosts }, ['0,1,1'], { duration: '500h' });
  expect(site.hostFailures / 5000).toBeCloseTo(1, 1);
  expect(site.energyKwh / 50_000).toBeCloseTo(0.9, 2);
  expect(site.resourcePool[0].meanCapacity).toBeCloseTo(site.energyKwh / 500, 6);
});

test('every scheduler meets the same host failures and job failures', async () => {
  const hosts = [{ count: 4, cpu: 4, failures: { every: '3h', repair: '10m' } }];
  const jobs = many(300, (id) => `${60 * id},${100 + ((id * 37) % 900)},${1 + (id % 4)}`);
  const under = async (policy, seed) => {
    const more = { seed, duration: '2d', scheduler: { policy }, jobs: { failureRate: 0.2 } };
    const { site, rows } = await runJobs({ hosts }, jobs, more);
    return [site.hostFailures, rows.filter(({ status }) => status === 'failed').map(({ id }) => id)];
  };
  expect(await under('sjf', 1)).toEqual(await under('fifo', 1));
  expect(await under('fifo', 2)).not.toEqual(await under('fifo', 1));
});

test('an evicted task starts again from nothing, and a repaired host behaves as a new one', async () => {
  const hosts = [{ cpu: 4, failures: { every: '1h', repair: '10m' } }];
  const { rows, summary } = await runJobs(
    { hosts },
    many(40, () => '0,1200,4'),
  );
  const completed = rows.filter(({ status }) => status === 'completed');
  expect(completed.map(({ start, end }) => Math.round(1000 * (end - start)))).toEqual(many(40, () => 1_200_000));
  expect(summary.jobs.evictions).toBe(rows.length - 40);
  expect(summary.jobs.evictions).toBeGreaterThan(5);
});

test('a task that can never outlast its host fails after its restarts, so the run ends', async () => {
  const hosts = [{ cpu: 1, failures: { every: '1m', repair: '1m' } }];
  const { summary } = await runJobs({ hosts }, ['0,86400,1'], { jobs: { restarts: 3 } });
  expect(summary.jobs).toMatchObject({ failed: 1, evictions: 4, reasons: { 'lost its machine too often': 1 } });
});

test('losing the host while the container starts counts as a restart too', async () => {
  const hosts = [{ cpu: 1, failures: { every: '1m', repair: '1m' } }];
  const scenario = { duration: '1d', jobs: { restarts: 3, startup: '1h' } };
  const { summary } = await runJobs({ hosts }, ['0,10,1', '40000,10,1'], scenario);
  expect(summary.jobs).toMatchObject({ failed: 2, evictions: 8, reasons: { 'lost its machine too often': 2 } });
});

test('a failed host takes its VMs with it, and they start again elsewhere', async () => {
  const hosts = [{ cpu: 4, failures: { every: '10m', repair: '3000d' } }, { cpu: 4 }];
  const { rows } = await runJobs({ hosts, vms: [{ cpu: 4, startup: '100s' }] }, ['0,36000,4']);
  expect(rows).toMatchObject([
    { status: 'interrupted', vm: 'vm_1', host: 'host_1' },
    { status: 'completed', vm: 'vm_2', host: 'host_2' },
  ]);
  expect(rows[1].start - rows[0].end).toBeCloseTo(100);
});

test('jobs fail at the rate of their type, and each retry is a new draw', async () => {
  const head = 'submit_s,runtime_s,cores,type';
  const jobs = many(8000, (id) => `${id},60,1,${id % 2 ? 'flaky' : 'sound'}`);
  const failed = async (retries) =>
    (await runJobs({}, jobs, { head, jobs: { failureRate: { flaky: 0.5 }, retries } })).summary.jobs.failed;
  expect((await failed(0)) / 4000).toBeCloseTo(0.5, 1);
  expect((await failed(2)) / 4000).toBeCloseTo(0.125, 1);
  await expect(runJobs({}, jobs, { head, jobs: { failureRate: { flakey: 1 } } })).rejects.toThrow(
    'Did you mean "flaky"',
  );
});

test('the dependants of a job that used up its retries are rejected with that reason', async () => {
  const head = 'submit_s,runtime_s,cores,parents';
  const { summary } = await runJobs({}, ['0,60,1,', '0,60,1,0', '500,60,1,1'], {
    head,
    jobs: { failureRate: 1, retries: 2 },
  });
  expect(summary.jobs).toMatchObject({ submitted: 3, failed: 1, rejected: 2, retries: 2 });
  expect(summary.jobs.reasons['a job that it depends on used up its retries']).toBe(2);
});

test('a cycle is refused with its line, or repaired and counted', async () => {
  const head = 'submit_s,runtime_s,cores,parents';
  const jobs = ['0,10,1,2', '0,10,1,0', '0,10,1,1'];
  await expect(runJobs({}, jobs, { head })).rejects.toThrow(/jobs.csv:\d: this task depends on itself/);
  const { summary } = await runJobs({}, jobs, { head, jobs: { cycles: 'repair' } });
  expect(summary.jobs).toMatchObject({ completed: 3, makespanSeconds: 30 });
  expect(Object.values(summary.inputs[0].mended)).toEqual([1]);
});
