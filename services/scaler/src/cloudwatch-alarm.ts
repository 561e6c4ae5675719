import type { State } from '@cloudtick/kernel';
import { period } from '@cloudtick/scenario';
import type { Decision, Metrics } from './policy.ts';
import { metricName, type Signal, utilisationOf } from './signals.ts';

export const alarmShape = {
  metric: metricName.default('demand').describe('The metric whose average utilisation the alarms watch.'),
  period: period
    .refine((ms) => ms >= 10_000, 'must be at least 10s')
    .prefault('1m')
    .describe("The metric's period: 1m with detailed monitoring, and 5m without."),
};

/** An empty group would never report again, so it gets one instance. */
export function withoutData(replicas: number): Decision {
  return { replicas: Math.max(1, replicas), reason: 'no instance reports the metric' };
}

/** The group's average, which leaves out instances that are warming up; NaN if that leaves none. */
export function groupAverage(signal: Signal, metrics: Metrics): number {
  return metrics.meanReady > 0 ? utilisationOf(signal.read(metrics), signal, metrics.meanReady) : Number.NaN;
}

/** Takes whether each period breaches, and says whether the last `periods` all did. */
export function alarm(state: State, periods: number): (isBreach: boolean) => boolean {
  const run = state.keep('run', () => ({ length: 0 }));
  return (isBreach) => {
    run.length = isBreach ? run.length + 1 : 0;
    return run.length >= periods;
  };
}
