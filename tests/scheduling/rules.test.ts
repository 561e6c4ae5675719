import { describe, expect, test } from 'vitest';
import { jobTable } from '../support/scratch.ts';
import { sourceOf } from '../support/simulate.ts';
import { schedule, stretchesOf } from './stretches.ts';

const BASE = 'submit_s,runtime_s,cores';

describe('admission', () => {
  const burst = [...Array(7).fill('0,60,1,3'), '1,60,1,1'];
  const admit = (admission) => schedule({ admission }, [{ cpu: 3 }], burst, `${BASE},priority`);

  test('counts only the tasks that have to wait', async () => {
    const { starts, summary } = await admit({ maxWaiting: 2 });
    expect(starts).toEqual([0, 0, 0, 60, 60, null, null, null]);
    expect(summary.jobs.reasons).toEqual({ 'turned away by the scheduler': 3 });
  });

  test('does not turn away a retry', async () => {
    // The queue refills each second, and stays full when a narrow task fails before a wide one.
    const rows = Array.from({ length: 2000 }, (_, second) => `${second},30,${1 + (second % 4)}`);
    const scenario = { datacenters: [{ hosts: [{ cpu: 4 }] }], scheduler: { admission: { maxWaiting: 1 } } };
    const { summary, stretches } = await stretchesOf(
      sourceOf(
        { ...scenario, jobs: { trace: 'jobs.csv', failureRate: 0.5, retries: 50 } },
        { 'jobs.csv': jobTable(rows) },
      ),
    );
    const started = new Set(stretches.filter(({ start }) => start >= 0).map(({ task }) => task));
    expect(summary.jobs.retries).toBeGreaterThan(0);
    expect(summary.jobs.completed).toBe(started.size);
  });

  test('limits the backlog, and lets exempt priorities in', async () => {
    expect((await admit({ maxBacklog: '10s', exemptPriority: 1 })).starts).toEqual([0, 0, 0, 60, null, null, null, 60]);
  });
});

describe('a reservation', () => {
  const scheduler = { policy: 'priority', reservations: [{ priority: 1, share: 0.25 }] };
  const head = `${BASE},priority`;

  test('keeps room for urgent work, even behind tasks that have aged', async () => {
    const rows = [...Array(4).fill('0,5000,1,5'), '2000,10,1,1'];
    expect((await schedule(scheduler, [{ cpu: 4 }], rows, head)).starts).toEqual([0, 0, 0, 5000, 2000]);
  });

  test('lets a task that is over the cap by itself run alone', async () => {
    expect((await schedule(scheduler, [{ cpu: 4 }], ['0,10,1,5', '0,10,4,5'], head)).starts).toEqual([0, 10]);
  });
});

describe('pools', () => {
  const hosts = [
    { name: 'general', cpu: 2 },
    { name: 'fast', cpu: 1 },
  ];
  const pooled = (keys, rows, policy = 'easy') =>
    schedule({ policy, pools: [{ groups: ['fast'], jobTypes: ['ml'], ...keys }] }, hosts, rows, `${BASE},job_type`);

  test('are preferred, or required', async () => {
    const rows = ['0,10,1,ml', '0,10,1,ml'];
    expect((await pooled({}, rows)).nodes).toEqual([1, 0]);
    for (const policy of ['fifo', 'heft', 's-csrsa']) {
      expect(await pooled({ affinity: 'require' }, rows, policy)).toMatchObject({ nodes: [1, 1], starts: [0, 10] });
    }
  });

  test('take other work last, or never', async () => {
    const rows = [...Array(3).fill('0,10,1,etl'), '50,10,1,ml'];
    expect((await pooled({}, rows)).nodes).toEqual([0, 0, 1, 1]);
    expect((await pooled({ exclusive: true }, rows)).starts).toEqual([0, 0, 10, 50]);
  });

  test('reject a task that they can never hold, so that it blocks nobody', async () => {
    expect((await pooled({ affinity: 'require' }, ['0,10,2,ml', '0,10,1,ml'], 'fifo')).starts).toEqual([null, 0]);
  });

  test('refuse unknown names', async () => {
    await expect(pooled({ groups: ['fats'] }, ['0,1,1,ml'])).rejects.toThrow(/groups.0: "fats".*\n.*"fast"/);
    await expect(pooled({}, ['0,1,1,etl'])).rejects.toThrow('"ml" is not a job type');
  });
});

test('defragmentation makes room for a wide task, and the moved task keeps its progress', async () => {
  const rows = ['0,1000,2', '0,1000,2', '100,10,4'];
  const run = (defragment) => schedule({ placement: 'worst-fit', defragment }, [{ count: 2, cpu: 4 }], rows);
  expect((await run(undefined)).ends).toEqual([1000, 1000, 1010]);
  expect((await run({})).ends).toEqual([1000, 1000, 110]);
});
