import { Counter, exponentialBuckets, Gauge, Histogram } from 'prom-client';
import { registryFor } from './process.ts';
import { WorldMetrics } from './world.ts';

export type WorkMetrics = ReturnType<typeof workMetrics>;

/** What one service process has done. Every label takes its values from a short fixed list. */
export function workMetrics(component: string) {
  const registry = registryFor(component);
  const only = (...components: string[]) => (components.includes(component) ? [registry] : []);
  const [all, coordinator] = [[registry], only('coordinator')];
  const counter = (registers: typeof all, name: string, help: string, labels: Record<string, string[]> = {}) => {
    const made = new Counter({ name: `cloudtick_${name}_total`, help, labelNames: Object.keys(labels), registers });
    // A series that starts at 0 lets rate() see its first step.
    for (const [label, values] of Object.entries(labels)) for (const value of values) made.inc({ [label]: value }, 0);
    return made;
  };
  const histogram = (registers: typeof all, name: string, help: string, least: number) =>
    new Histogram({ name: `cloudtick_${name}_seconds`, help, buckets: exponentialBuckets(least, 4, 10), registers });
  return {
    registry,
    hosted: new Gauge({
      name: 'cloudtick_hosted',
      help: 'Actors or runs that it has in hand.',
      registers: component === 'worker' ? [] : all,
    }),
    busySeconds: counter(all, 'busy_seconds', 'Time spent in actors or sweep runs.'),
    retries: counter(all, 'retries', 'Messages or sweep runs that were sent again.'),
    waitSeconds: counter(
      only('coordinator', 'datacenter'),
      'wait_seconds',
      'Time that runs stood still, by who held them up.',
      {
        awaited: component === 'coordinator' ? ['datacenter', 'predictor', 'scaler'] : ['scheduler'],
      },
    ),
    ticks: counter(coordinator, 'ticks', 'Ticks, and parts of long stretches between them.'),
    recoveries: counter(coordinator, 'recoveries', 'Runs taken up again after a process was lost.'),
    runsEnded: counter(only('coordinator', 'worker'), 'runs_ended', 'Runs that ended here.', {
      state: ['done', 'failed', 'stopped'],
    }),
    runsRunning: new Gauge({
      name: 'cloudtick_runs_running',
      help: 'Runs that have their actors and are not paused.',
      registers: coordinator,
    }),
    runsWaiting: new Gauge({
      name: 'cloudtick_runs_waiting',
      help: 'Runs that wait for actors.',
      registers: coordinator,
    }),
    checkpointSeconds: histogram(coordinator, 'checkpoint', 'Time taken to save a checkpoint.', 0.001),
    inferenceSeconds: histogram(only('predictor'), 'inference', "One tick's forecasts, with any training.", 0.000_05),
    world: new WorldMetrics(coordinator),
  };
}
