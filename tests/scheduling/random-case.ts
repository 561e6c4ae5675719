import { Random } from '@cloudtick/kernel';
import { jobTable, seriesTable } from '../support/scratch.ts';

const HEAD = 'submit_s,runtime_s,cores,memory_mb,estimate_s,priority,user,job_type,qos_a,qos_b,parents';
const PLACEMENTS = ['first-fit', 'best-fit', 'worst-fit', 'next-fit'];

/** A small, crowded scenario with a random choice of features, as `[scenario, files]`. */
export function randomCase(seed, policy, tasks = 60) {
  const random = new Random(seed, 'scheduling case');
  const chance = (share) => random.next() < share;
  const pick = (choices) => choices[random.integer(0, choices.length - 1)];
  const maybe = (share, value) => (chance(share) ? value : undefined);

  let submit = 0;
  const rows = Array.from({ length: tasks }, (_, row) => {
    submit += pick([0, 0, 1, 20, 120]);
    const runtime = pick([0, 10, 60, random.integer(1, 900)]);
    const parents = row > 0 && chance(0.3) ? [random.integer(0, row - 1), random.integer(0, row - 1)] : [];
    const needs = [pick([0.5, 1, 1, 2, 4, 7, 12]), pick([0, 512, 2048, 7000]), runtime * pick([1, 1, 2, 10])];
    const tags = [random.integer(1, 5), pick(['ann', 'bo', 'cy']), ['etl', 'web', 'ml'][row % 3]];
    return [submit, runtime, ...needs, ...tags, random.next(), 100 * random.next(), parents.join(';')];
  });

  const groups = ['big', 'small'].map((name, at) => ({
    name,
    count: random.integer(1, 3),
    cpu: [8, 4][at],
    memory: pick(['8Gi', '16Gi']),
    speed: pick([0.5, 1, 1, 3]),
    qos: { a: random.next(), b: 100 * random.next() },
  }));
  const failures = maybe(0.4, { every: '2h', repair: '5m' });
  const spot = maybe(0.5, { interruptEvery: '2h' });
  const datacenter = chance(0.25)
    ? { hosts: [{ count: 4, cpu: 16, failures }], vms: groups.map((group) => ({ ...group, spot })) }
    : { hosts: groups.map((group) => ({ ...group, failures })) };
  const scheduler = {
    policy,
    placement: pick(PLACEMENTS),
    interval: maybe(0.2, '30s'),
    admission: maybe(0.2, pick([{ maxWaiting: 10, exemptPriority: 1 }, { maxBacklog: '5m' }])),
    reservations: maybe(0.3, [{ priority: 2, share: 0.3 }]),
    pools: maybe(0.3, [
      { groups: ['small'], jobTypes: ['web'], affinity: pick(['prefer', 'require']), exclusive: chance(0.5) },
    ]),
    defragment: maybe(0.4, { every: '20s' }),
    qos: maybe(0.3, { nodes: { uniform: [0, 1] } }),
    ...(chance(0.6) && policy === 'priority' && { preempt: true }),
  };
  const service = {
    demand: { series: 'traffic.csv' },
    replica: { capacity: 10, cpu: 1, startup: '10s' },
    scaler: { cooldown: '1m' },
  };
  const traffic = Array.from({ length: 20 }, () => random.integer(0, 20));
  const scenario = {
    seed,
    datacenters: [datacenter],
    jobs: { trace: 'jobs.csv', spanNodes: chance(0.25), failureRate: maybe(0.2, 0.1), retries: 1 },
    scheduler,
    services: chance(0.2) ? [service] : [],
  };
  const files = { 'jobs.csv': jobTable(rows, HEAD), 'traffic.csv': seriesTable(traffic) };
  return [JSON.parse(JSON.stringify(scenario)), files];
}
