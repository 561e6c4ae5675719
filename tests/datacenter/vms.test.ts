import { expect, test } from 'vitest';
import { seriesTable } from '../support/scratch.ts';
import { simulate, summaryOf } from '../support/simulate.ts';
import { runJobs } from './rows.ts';

const nodes = (more = {}) => ({ cpu: 4, startup: '3m', count: 0, scaler: { policy: 'cluster-autoscaler' }, ...more });

test("a task runs in a VM on a host, at the product of both speeds, and within the VM's size", async () => {
  const datacenter = { hosts: [{ cpu: 16, speed: 2 }], vms: [{ cpu: 4, speed: 2.5 }] };
  const { rows, summary } = await runJobs(datacenter, ['0,100,4', '0,100,4', '0,100,8']);
  expect(rows).toMatchObject([
    { start: 0, end: 20, vm: 'vm_1', host: 'host_1' },
    { start: 20, end: 40 },
    { status: 'rejected' },
  ]);
  expect(summary.jobs.reasons).toEqual({ 'too big for any machine': 1 });
});

test('a container holds its room while it starts', async () => {
  const { times } = await runJobs({ hosts: [{ cpu: 1 }] }, ['0,10,1', '0,10,1'], { jobs: { startup: '5s' } });
  expect(times).toEqual([
    [5, 15],
    [20, 30],
  ]);
});

test('fractions of a GPU share one', async () => {
  const head = 'submit_s,runtime_s,cores,gpus';
  const { times } = await runJobs({ vms: [{ type: 'g4dn.xlarge' }] }, new Array(4).fill('0,10,1,0.3'), { head });
  expect(times.map(([start]) => start)).toEqual([0, 0, 0, 10]);
});

test('VMs that no host has room for wait, and cost nothing', async () => {
  const datacenter = { hosts: [{ cpu: 8 }], vms: [{ cpu: 4, count: 5, pricePerHour: 1 }] };
  const { pool, times } = await runJobs(datacenter, new Array(3).fill('0,1800,4'));
  expect(times.map(([start]) => start)).toEqual([0, 0, 1800]);
  expect(pool).toMatchObject({ peakVms: 2, vmHours: 2, cost: 2 });
});

test('VMs have a placement policy of their own', async () => {
  const hostsOf = async (vmPlacement) => {
    const datacenter = { hosts: [{ count: 2, cpu: 8 }], vms: [{ cpu: 4, count: 2 }], vmPlacement };
    return (await runJobs(datacenter, ['0,9,4', '0,9,4'])).rows.map(({ host }) => host);
  };
  expect(await hostsOf('first-fit')).toEqual(['host_1', 'host_1']);
  expect(await hostsOf('worst-fit')).toEqual(['host_1', 'host_2']);
});

test('a VM is billed by its unit, with its minimum, at the price of its type', async () => {
  const costOf = async (pool, seconds, more) =>
    (await runJobs({ vms: [pool], ...more }, [`0,${seconds},1`])).summary.cost;
  expect(await costOf({ type: 'm5.large' }, 7200)).toBeCloseTo(2 * 0.096, 9);
  expect(await costOf({ type: 'm5.large' }, 3600)).toBeCloseTo(0.096, 9);
  expect(await costOf({ type: 'm5.large' }, 5)).toBeCloseTo(0.096 / 60, 9);
  expect(await costOf({ type: 'm5.large', pricePerHour: 1 }, 3600)).toBe(1);
  const vmTypes = { hourly: { cpu: 1, pricePerHour: 3, billing: { unit: '1h' } } };
  expect(await costOf({ type: 'hourly' }, 3600, { vmTypes })).toBe(3);
  expect(await costOf({ type: 'hourly' }, 3601, { vmTypes })).toBe(6);
  expect(await costOf({ cpu: 1 }, 3600)).toBeNull();
});

test('the cluster autoscaler adds the VMs that waiting work needs, and removes them ten idle minutes later', async () => {
  const datacenter = { vms: [nodes({ shutdown: '50s', pricePerHour: 3600 })] };
  const { times, decisions, pool } = await runJobs(datacenter, ['5,600,3', '5,600,3', '5,600,1'], { duration: '1h' });
  expect(times).toEqual(new Array(3).fill([190, 790]));
  const actions = decisions.filter(({ from, to }) => from !== to).map(({ timeSeconds, to }) => [timeSeconds, to]);
  expect(actions).toEqual([
    [10, 2],
    [1400, 0],
  ]);
  expect(pool.cost).toBe(2 * (1450 - 10));
});

test('it grows the pool that wastes least, and removes the VM that is unneeded, not just any', async () => {
  const pools = [nodes({ name: 'large', cpu: 64 }), nodes({ name: 'small' })];
  const { site } = await runJobs({ vms: pools }, ['0,60,4', '0,60,3']);
  expect(site.pools.map(({ launched }) => launched)).toEqual([0, 2]);

  // The first VM has been idle for ten minutes when the second has only just become so.
  const { rows } = await runJobs({ vms: [nodes({ count: 2, min: 0 })] }, ['0,100,4', '0,650,4', '800,10,4']);
  expect(rows[2]).toMatchObject({ vm: 'vm_2', start: 800 });
});

test('a replica waits for its VM to start, and then for itself', async () => {
  const service = {
    demand: { series: 'traffic.csv' },
    replica: { capacity: 10, cpu: 4, startup: '1m' },
    scaler: { policy: 'threshold' },
  };
  const files = { 'traffic.csv': seriesTable([5, 11, 11, 11, 11, 11], 600) };
  const overloadedSeconds = async (datacenters) =>
    3600 * (await summaryOf({ datacenters, services: [service] }, files)).services[0].overloadedTimeShare;
  expect(await overloadedSeconds([])).toBeCloseTo(30 + 60);
  expect(await overloadedSeconds([{ vms: [nodes({ count: 1 })] }])).toBeCloseTo(30 + 10 + 180 + 60);
});

test('a terminating replica holds its room, and is paid for', async () => {
  const service = {
    demand: { series: 'traffic.csv' },
    replica: { capacity: 10, cpu: 1, shutdown: '45s' },
    replicas: { initial: 2 },
    scaler: { policy: 'threshold' },
  };
  const more = { services: [service], files: { 'traffic.csv': seriesTable([3, 3], 1800) } };
  const { times, summary } = await runJobs({ hosts: [{ cpu: 2 }] }, ['1,10,1'], more);
  expect(times).toEqual([[75, 85]]);
  expect(3600 * summary.services[0].replicaHours).toBeCloseTo(3600 + 75);
});

test('replicas move off a little-used VM, so that it can go', async () => {
  const service = (name, series) => ({
    name,
    demand: { series },
    replica: { capacity: 10, cpu: 1, startup: '1m' },
    scaler: { policy: 'threshold' },
  });
  const { summary } = await simulate(
    { datacenters: [{ vms: [nodes({ count: 2 })] }], services: [service('a', 'a.csv'), service('b', 'b.csv')] },
    { 'a.csv': seriesTable([35, 5, 5, 5], 900), 'b.csv': seriesTable([5, 5, 5, 5], 900) },
  );
  const [pool] = summary.datacenters[0].pools;
  expect(pool.scaleDowns).toBeGreaterThan(0);
  expect(3600 * summary.services[1].overloadedTimeShare).toBeCloseTo(60);
});

test.each(['threshold', 'hpa', 'predictive', 'aws-target-tracking'])(
  '%s can size a pool under jobs',
  async (policy) => {
    const jobs = Array.from({ length: 300 }, (_, id) => `${id < 200 ? 10 * id : 120 * id},600,2`);
    const scaler = policy === 'hpa' ? { policy, target: 0.7 } : { policy };
    const { summary, pool } = await runJobs({ vms: [{ cpu: 8, scaler }] }, jobs);
    expect(summary.jobs.completed).toBe(300);
    expect(pool.peakVms).toBeGreaterThan(8);
    expect(pool.vmHours).toBeLessThan((pool.peakVms * summary.simulatedSeconds) / 3600 / 2);
  },
);

test('a VM that is removed lets its tasks finish, or evicts them after the drain time', async () => {
  const shrinking = (drain) => ({
    vms: [{ cpu: 4, count: 2, max: 2, drain, scaler: { policy: 'threshold', down: 0.8, up: 0.99 } }],
  });
  const jobs = ['0,10,3', '0,1000,1', '0,1000,2'];
  expect((await runJobs(shrinking(), jobs)).summary.jobs).toMatchObject({ evictions: 0, makespanSeconds: 1000 });
  const { rows } = await runJobs(shrinking('1m'), jobs);
  expect(rows.filter(({ id }) => id === 1)).toMatchObject([
    { status: 'interrupted', end: 120 },
    { status: 'completed', start: 120, end: 1120 },
  ]);
});

test('spot VMs are taken back at their rate and replaced, and their tasks start again', async () => {
  const pool = { type: 'm5.large', count: 20, spot: { interruptEvery: '5h' } };
  const jobs = Array.from({ length: 2000 }, (_, id) => `${180 * id},3000,2`);
  const { summary, pool: spot } = await runJobs({ vms: [pool] }, jobs);
  expect(summary.jobs.completed).toBe(2000);
  expect(spot.vmHours / spot.interruptions).toBeGreaterThan(4.3);
  expect(spot.vmHours / spot.interruptions).toBeLessThan(5.7);
  expect(spot.launched).toBe(20 + spot.interruptions);
  expect(summary.jobs.evictions).toBeGreaterThan(100);
  expect(spot.cost / spot.vmHours).toBeCloseTo(0.045, 4);
});

test('migration empties a light host, keeps the progress of its tasks, and lets it be turned off', async () => {
  const host = { cpu: 16, memory: '128Gi', power: { idleWatts: 100, maxWatts: 100 }, powerOff: { after: '0s' } };
  const { rows, site } = await runJobs(
    {
      hosts: [{ ...host, speed: 2 }, host],
      vms: [{ cpu: 4, memory: '60Gi', count: 2 }],
      vmPlacement: 'worst-fit',
      migration: { every: '5m' },
    },
    ['0,1000,4', '0,1000,4'],
  );
  expect(rows.slice(1)).toMatchObject([
    { status: 'moved', host: 'host_2', start: 0, end: 360 },
    { status: 'completed', host: 'host_1', start: 360, end: 360 + 640 / 2 },
  ]);
  expect(site.migrations).toBe(1);
  expect(site.energyKwh).toBeCloseTo((0.1 * (680 + 360)) / 3600, 9);
});

test('a run ends though its scaler stays awake and its jobs can never start', async () => {
  // The small VM takes the room on the host that the large one would need.
  const vms = [{ cpu: 2 }, { cpu: 4, scaler: { policy: 'threshold' } }];
  const { summary } = await runJobs({ hosts: [{ cpu: 4 }], vms }, ['0,10,1', '0,10,3'], { tick: '1h' });
  expect(summary.jobs).toMatchObject({ completed: 1, unfinished: 1, reasons: { 'still waiting at the end': 1 } });
  expect(summary.simulatedSeconds / 86_400).toBeCloseTo(7, 0);
});

test.each([
  [{ vms: [{ type: 'm5.larg' }] }, /Did you mean "m5.large"/],
  [{ vms: [{}] }, /needs a "type"/],
  [{ hosts: [{ cpu: 2 }], vms: [{ cpu: 4 }] }, /fits on none of the hosts/],
  [{ vms: [{ cpu: 1, count: 5, max: 3 }] }, /not between min/],
  [{ vms: [{ type: 'm5.large' }, { type: 'm5.large' }] }, /used twice/],
  [{ vms: [{ cpu: 1, scaler: { policy: 'clairvoyant' } }] }, /a pool has none/],
  [{ hosts: [{ cpu: 1, power: { idleWatts: 1, watts: [1, 2] } }] }, /either "idleWatts"/],
  [{ hosts: [{ cpu: 1 }], carbon: { gramsPerKwh: 1 } }, /all have "power"/],
  [{ hosts: [{ cpu: 1 }], migration: {} }, /needs both/],
])('refuses %j', (datacenter, message) => expect(runJobs(datacenter, ['0,1,1'])).rejects.toThrow(message));
