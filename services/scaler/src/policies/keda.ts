import { duration, LIMITS, period } from '@cloudtick/scenario';
import * as z from 'zod';
import { defineScaler, type Metrics } from '../policy.ts';
import { signalOf } from '../signals.ts';
import { timetable, timeZone, weeklyCron } from '../timetable.ts';
import {
  type Fetch,
  fetcher,
  HPA_SYNC_MS,
  hpaMetric,
  hpaShape,
  hpaWatches,
  metricsOf,
  reconciler,
} from './hpa/index.ts';

const replicaCount = z.int().min(1).max(LIMITS.replicas);

const trigger = hpaMetric.extend({
  activation: z.number().min(0).optional().describe('An external metric above this wakes the service from zero.'),
});

export const cronTrigger = z.strictObject({
  start: weeklyCron.describe('When the window opens.'),
  end: weeklyCron.describe('When it closes.'),
  timeZone,
  replicas: replicaCount.describe('The fewest replicas while it is open.'),
});

export const keda = defineScaler({
  name: 'keda',
  description: 'KEDA, from a ScaledObject or a target: an HPA, with scaling to and from zero around it.',
  params: z.strictObject({
    ...hpaShape,
    metrics: z.array(trigger).max(32).optional().describe("Its triggers. By default the manifest's, or demand."),
    crons: z.array(cronTrigger).max(32).optional().describe('Its cron triggers.'),
    pollingInterval: period
      .refine((ms) => ms % 1000 === 0, 'must be whole seconds')
      .optional()
      .describe('How often it checks for activity; KEDA has 30s.'),
    cooldownPeriod: duration.optional().describe('From the last activity to scaling to zero; KEDA has 5m.'),
    initialCooldownPeriod: duration.optional().describe('How long after the start it first may scale to zero.'),
    minActive: replicaCount
      .optional()
      .describe('The fewest replicas while a trigger is active, if `replicas.min` is 0.'),
  }),
  watches: hpaWatches,
  create(params, context) {
    const { pollingInterval = 30_000, cooldownPeriod = 300_000, initialCooldownPeriod = 0, crons = [] } = params;
    const { target, state } = context;
    const metrics: z.output<typeof trigger>[] =
      params.metrics?.length === 0
        ? []
        : metricsOf(params, context).map((metric) => ({ external: isExternal(metric), ...metric }));
    const windows = crons.map(({ start, end, timeZone: zone, replicas }) => {
      const replicasAt = timetable(
        [
          { cron: start, value: replicas },
          { cron: end, value: 0 },
        ],
        zone,
      );
      return ({ nowMs }: Metrics) => replicasAt(target.originMs + nowMs);
    });
    const activators = [
      ...windows.map((read) => ({ read, activation: 0 })),
      ...metrics.flatMap(({ metric, external, activation = 0 }) =>
        external ? [{ read: signalOf(context, metric).read, activation }] : [],
      ),
    ];
    const fetchers = [
      ...metrics.map((metric) => fetcher(metric, context)),
      ...windows.map(
        (read): Fetch =>
          (seen) => ({ type: 'AverageValue', target: 1, pods: [], value: read(seen) }),
      ),
    ];
    const least = Math.min(target.max, Math.max(1, target.min, params.minActive ?? 0));
    const reconcile = reconciler(params, context, least, fetchers);
    // CPU and memory alone cannot wake it, so KEDA does not let them put it to sleep.
    const maySleep = target.min === 0 && activators.length > 0;
    const memory = state.keep('memory', () => ({ activeMs: -Infinity, pollMs: 0, syncMs: 0, reason: 'idle' }));

    return {
      periodMs: greatestCommonDivisor(pollingInterval, HPA_SYNC_MS),
      decide(seen) {
        const { nowMs, replicas, demand } = seen;
        if (!maySleep && replicas === 0) return { replicas: least, reason: 'below the minimum' };
        if (maySleep && nowMs >= memory.pollMs) {
          memory.pollMs = nowMs + pollingInterval;
          const isActive = activators.some(({ read, activation }) => read(seen) > activation);
          if (isActive) memory.activeMs = nowMs;
          if (isActive && replicas === 0) return { replicas: least, reason: 'activated', inputs: { demand } };
          const hasCooled = nowMs >= Math.max(memory.activeMs + cooldownPeriod, initialCooldownPeriod);
          if (!isActive && hasCooled) return { replicas: 0, reason: 'idle', inputs: { demand } };
        }
        if (replicas === 0) return { replicas, reason: 'idle', inputs: { demand } };
        if (nowMs < memory.syncMs) return { replicas, reason: memory.reason };
        memory.syncMs = nowMs + HPA_SYNC_MS;
        const decision = reconcile(seen);
        memory.reason = decision.reason;
        return decision;
      },
    };
  },
});

export type KedaParams = z.output<typeof keda.params>;

/** KEDA serves every trigger but CPU and memory as an External metric. */
function isExternal({ metric, type }: z.output<typeof trigger>): boolean {
  return type !== 'Utilization' && metric !== 'cpu' && metric !== 'memory';
}

function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}
