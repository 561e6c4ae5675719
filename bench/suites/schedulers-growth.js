import { LOADS, schedulerRun, VARIANTS } from './schedulers.js';

/** Ten times the tasks on ten times the hosts. */
export default async function schedulersGrowth(bench) {
  const run = (tasks, load, scheduler) => () => bench.cloudtick(schedulerRun(bench, tasks, load, scheduler));
  for (const load of Object.keys(LOADS)) {
    for (const [name, scheduler] of Object.entries({ fifo: {}, ...VARIANTS })) {
      const against = { unit: 'x a tenth', work: run(25_000, load, scheduler) };
      await bench.measure(`${name}, 250,000 tasks, ${load}`, run(250_000, load, scheduler), { against, target: 15 });
    }
  }
}
