import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jobTable } from '../support/scratch.ts';
import { summaryOf } from '../support/simulate.ts';

const onHosts = (count, cpu, rest = {}) => ({
  datacenters: [{ hosts: [{ count, cpu, ...rest }] }],
  jobs: { trace: 'jobs.csv' },
});

/** Strict FIFO with first fit, second by second, with no event queue or index. */
function bruteForce(tasks, hosts, cores, memory) {
  const queue = tasks.toSorted((a, b) => a[0] - b[0]);
  const running = [];
  const waits = [];
  for (let now = 0; queue.length > 0; now++) {
    while (queue.length > 0 && queue[0][0] <= now) {
      const [submit, runtime, cpu, mib] = queue[0];
      const used = (host, key) =>
        running.reduce((sum, task) => sum + (task.host === host && task.end > now ? task[key] : 0), 0);
      const host = [...Array(hosts).keys()].find(
        (each) => used(each, 'cpu') + cpu <= cores && used(each, 'mib') + mib <= memory,
      );
      if (host === undefined) break;
      running.push({ host, cpu, mib, end: now + runtime });
      waits.push(now - submit);
      queue.shift();
    }
  }
  return {
    makespanSeconds: Math.max(...running.map(({ end }) => end)),
    meanWaitSeconds: expect.closeTo(waits.reduce((sum, wait) => sum + wait) / waits.length, 9),
    maxWaitSeconds: Math.max(...waits),
  };
}

test('makespan and waits equal a brute-force simulation, for rows in any order', async () => {
  const task = fc.tuple(fc.nat(60), fc.integer({ min: 1, max: 40 }), fc.integer({ min: 1, max: 8 }), fc.nat(1024));
  const property = fc.asyncProperty(
    fc.array(task, { minLength: 1, maxLength: 80, size: 'max' }),
    fc.integer({ min: 1, max: 4 }),
    async (tasks, hosts) => {
      const files = { 'jobs.csv': jobTable(tasks, 'submit_s,runtime_s,cores,memory_mb') };
      expect((await summaryOf(onHosts(hosts, 8, { memory: '1Gi' }), files)).jobs).toMatchObject(
        bruteForce(tasks, hosts, 8, 1024),
      );
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test('two 10 s tasks on one core end at 10 s and 20 s, whatever the tick', async () => {
  for (const tick of ['1s', '7s', '1h']) {
    const { jobs } = await summaryOf({ ...onHosts(1, 1), tick }, { 'jobs.csv': jobTable(['0,10,1', '0,10,1']) });
    expect(jobs).toMatchObject({
      makespanSeconds: 20,
      meanWaitSeconds: 5,
      maxWaitSeconds: 10,
      meanBoundedSlowdown: 1.5,
    });
  }
});

test('a job too big for any host is rejected and blocks nobody', async () => {
  const { jobs } = await summaryOf(onHosts(2, 4), { 'jobs.csv': jobTable(['0,10,5', '1,10,4']) });
  expect(jobs).toMatchObject({
    submitted: 2,
    completed: 1,
    rejected: 1,
    maxWaitSeconds: 0,
    reasons: { 'too big for any machine': 1 },
  });
});

test('a task of no length releases its children at once, and a rejected parent takes its descendants with it', async () => {
  const rows = ['0,5,1,', '0,0,1,0', '0,5,1,1', '0,5,9,', '0,5,1,3', '0,5,1,4 0'];
  const { jobs } = await summaryOf(onHosts(1, 2), { 'jobs.csv': jobTable(rows, 'submit_s,runtime_s,cores,parents') });
  expect(jobs).toMatchObject({
    completed: 3,
    rejected: 3,
    makespanSeconds: 10,
    reasons: { 'a parent did not complete': 2 },
  });
  expect(jobs.meanParentWaitSeconds).toBeCloseTo(10 / 3);
});

test('a duration leaves later work unfinished, and charges only until then', async () => {
  const scenario = { ...onHosts(1, 1, { power: { idleWatts: 100, maxWatts: 300 }, pricePerHour: 2 }), duration: '1h' };
  const summary = await summaryOf(scenario, { 'jobs.csv': jobTable(['1800,7200,1', '1800,10,1']) });
  expect(summary.jobs).toMatchObject({ submitted: 2, unfinished: 2 });
  expect(summary).toMatchObject({ cost: 2, energyKwh: expect.closeTo(0.2, 12) });
});

test('with an interval, tasks start only at its multiples', async () => {
  const { jobs } = await summaryOf(
    { ...onHosts(1, 1), scheduler: { interval: '30s' } },
    { 'jobs.csv': jobTable(['1,10,1', '2,10,1']) },
  );
  expect(jobs).toMatchObject({ makespanSeconds: 70, maxWaitSeconds: 58 });
});

test('an SWF job spans hosts at the pace of the slowest', async () => {
  const record = (id, cores) => `${id} 0 -1 100 ${cores}${' -1'.repeat(13)}\n`;
  const scenario = { datacenters: [{ hosts: [{ cpu: 4, speed: 2 }, { cpu: 4 }] }], jobs: { trace: 'log.swf' } };
  const { jobs } = await summaryOf(scenario, { 'log.swf': record(1, 6) + record(2, 4) + record(3, 9) });
  expect(jobs).toMatchObject({ completed: 2, rejected: 1, makespanSeconds: 150 });
});
