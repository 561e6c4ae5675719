import { taskTable } from '../inputs.js';

const POLICIES = 'round-robin sjf min-min heft easy drf priority resource-aware s-csrsa qddn'.split(' ');
export const VARIANTS = {
  ...Object.fromEntries(POLICIES.map((policy) => [policy, { policy }])),
  'priority with preemption': { policy: 'priority', preempt: true },
  'fifo, best-fit': { placement: 'best-fit' },
  'fifo, worst-fit': { placement: 'worst-fit' },
};
/** Hosts for each 2,500 tasks. With the fewer, over 100,000 of 250,000 tasks come to wait under fifo. */
const LOADS = { light: 2, overloaded: 0.4 };

/** The arguments of a run on hosts of two speeds, with tasks that have every column that some policy reads. */
export function schedulerRun(bench, tasks, load, scheduler) {
  const trace = bench.input(`scheduling-${tasks}.csv`, (random) =>
    taskTable(random, {
      tasks,
      cores: (32 * tasks) / 2500,
      extra: {
        memory_mb: (cores) => Math.ceil(cores * 8000 * random()),
        estimate_s: (_, runtime) => Math.ceil(runtime * (1 + 3 * random())),
        priority: () => 1 + Math.floor(5 * random()),
        user: () => Math.floor(200 * random() * random()),
        ...Object.fromEntries(['a', 'b', 'c', 'd'].map((name) => [`qos_${name}`, () => random().toFixed(3)])),
      },
    }),
  );
  const count = (LOADS[load] * tasks) / 5000;
  const hosts = [1, 1.25].map((speed) => ({ count, cpu: 32, memory: '160Gi', speed }));
  const qos = ['s-csrsa', 'qddn'].includes(scheduler.policy) ? { nodes: { uniform: [0.5, 1] } } : undefined;
  const scenario = { datacenters: [{ hosts }], jobs: { trace }, scheduler: { ...scheduler, qos } };
  return ['run', bench.scenario('scheduling', scenario)];
}

export default async function schedulers(bench) {
  for (const load of Object.keys(LOADS)) {
    const run = (scheduler) => () => bench.cloudtick(schedulerRun(bench, 250_000, load, scheduler));
    const fifoSeconds = await bench.measure(`fifo, 250,000 tasks, ${load}`, run({}), { against: null });
    const against = { unit: 'x fifo', work: fifoSeconds ? () => ({ seconds: fifoSeconds }) : run({}) };
    for (const [name, scheduler] of Object.entries(VARIANTS)) {
      await bench.measure(`${name}, 250,000 tasks, ${load}`, run(scheduler), { against, target: 5 });
    }
  }
}
