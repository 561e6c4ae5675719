import { SECOND_MS } from '@cloudtick/kernel';
import * as z from 'zod';
import type { Metrics, ScalingContext } from './policy.ts';

/** Something that a policy can scale on. */
export interface Signal {
  /** The total over all replicas, unless it `isAverage`. */
  read(metrics: Metrics): number;
  /** What one replica shows at 100% utilisation; NaN where that has no meaning. */
  full: number;
  /** The most that one replica can show. */
  ceiling: number;
  isAverage?: boolean;
}

export type Watched = Pick<ScalingContext, 'target' | 'service'>;

export const metricName = z
  .string()
  .min(1)
  .describe(
    "`demand`, `cpu` in cores, `latency` in seconds, `backlog`, `concurrency`, or one of the service's `metrics`.",
  );

/** Every signal of a target, by name. */
export function signalsOf({ target, service }: Watched): Map<string, Signal> {
  const { capacity } = target;
  const { cpu: requestMillis, cpuLimit: limitMillis, serviceTime } = service?.replica ?? {};
  const signals = new Map<string, Signal>();
  const plain = (read: Signal['read'], full = Number.NaN) => ({ read, full, ceiling: Infinity });

  if (target.unit === 'cores') {
    const full = requestMillis ? requestMillis / 1000 : capacity;
    signals.set('demand', { read: ({ demand }) => demand, full, ceiling: service ? capacity : Infinity });
    signals.set('cpu', { read: ({ usage }) => usage, full, ceiling: capacity });
  } else {
    // A replica is taken to reach its CPU limit exactly at its capacity.
    const ceiling = (limitMillis || requestMillis || 1000) / 1000;
    const full = requestMillis ? requestMillis / 1000 : ceiling;
    signals.set(
      'demand',
      plain(({ demand }) => demand, capacity),
    );
    signals.set('cpu', { read: ({ usage }) => (usage / capacity) * ceiling, full, ceiling });
  }
  signals.set(
    'backlog',
    plain(({ backlog }) => backlog),
  );
  if (serviceTime) {
    const seconds = serviceTime / SECOND_MS;
    signals.set('latency', { ...plain(({ latencyMs }) => latencyMs / SECOND_MS), isAverage: true });
    signals.set(
      'concurrency',
      plain(({ usage, backlog }) => usage * seconds + backlog, capacity * seconds),
    );
  }
  for (const [column, [name, metric]] of Object.entries(service?.metrics ?? {}).entries()) {
    signals.set(
      name,
      plain(({ named }) => named[column], metric.capacity),
    );
  }
  return signals;
}

/** Looks up a signal whose name the engine has already checked. */
export function signalOf(watched: Watched, name: string): Signal {
  const signal = signalsOf(watched).get(name);
  if (!signal) throw new Error(`${watched.target.name} has no metric named "${name}".`);
  return signal;
}

/** The share of `replicas` replicas that a total fills. Nothing fills none, even of no replicas. */
export function utilisationOf(total: number, { full }: Signal, replicas: number): number {
  return total === 0 ? 0 : total / (replicas * full);
}

/** Whether `value` is above `bound` by more than rounding error. */
export function exceeds(value: number, bound: number): boolean {
  return value > bound + 1e-9 * Math.abs(bound);
}
