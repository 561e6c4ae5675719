import { schedulerRun, VARIANTS } from './schedulers.js';

/** Ten times the tasks on ten times the hosts, so with ten times the queue. */
export default async function schedulersGrowth(bench) {
  for (const [name, scheduler] of Object.entries({ fifo: {}, ...VARIANTS })) {
    const run = (tasks) => () => bench.cloudtick(schedulerRun(bench, tasks, 'overloaded', scheduler));
    const against = { unit: 'x 25,000 tasks', work: run(25_000) };
    await bench.measure(`${name}, 250,000 tasks, overloaded`, run(250_000), { against, target: 15 });
  }
}
