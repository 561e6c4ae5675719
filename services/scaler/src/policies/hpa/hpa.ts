import * as z from 'zod';
import { type Decision, defineScaler, type Metrics, type ScalingContext } from '../../policy.ts';
import { signalOf } from '../../signals.ts';
import { CONTROLLER_DEFAULTS, HpaController } from './controller.ts';
import type { Pods, Reading } from './proposal.ts';
import { behaviorOf, hpaWatches, metricsOf } from './settings.ts';
import { type HpaMetric, type HpaParams, hpaShape } from './spec.ts';

export const HPA_SYNC_MS = 15_000;

export const hpa = defineScaler({
  name: 'hpa',
  description: 'The Kubernetes HorizontalPodAutoscaler, from a manifest or a target.',
  params: z.strictObject(hpaShape),
  watches: hpaWatches,
  create(params, context) {
    const metrics = metricsOf(params, context);
    // Pods that do not exist give no metrics, so only an external one could bring them back.
    const min = Math.max(context.target.min, metrics.some(({ external }) => external) ? 0 : 1);
    const reconcile = reconciler(
      params,
      context,
      min,
      metrics.map((metric) => fetcher(metric, context)),
    );
    return {
      periodMs: HPA_SYNC_MS,
      decide: (seen) => (seen.replicas < min ? { replicas: min, reason: 'below the minimum' } : reconcile(seen)),
    };
  },
});

/** Fetches one metric, as the controller would. */
export type Fetch = (metrics: Metrics) => Reading;

/** An HPA that watches a target through `fetchers`. */
export function reconciler(
  params: HpaParams,
  { target, state }: ScalingContext,
  min: number,
  fetchers: Fetch[],
): (metrics: Metrics) => Decision {
  const flags = { ...CONTROLLER_DEFAULTS, tolerance: params.tolerance ?? CONTROLLER_DEFAULTS.tolerance };
  const controller = new HpaController(
    state.part('hpa'),
    { min, max: target.max, behavior: behaviorOf(params) },
    flags,
  );
  const readings: Reading[] = [];
  return (metrics) => {
    for (let index = 0; index < fetchers.length; index++) readings[index] = fetchers[index](metrics);
    return controller.reconcile(metrics.nowMs, readings, metrics.replicas);
  };
}

export function fetcher({ metric, type, target, external }: HpaMetric, context: ScalingContext): Fetch {
  const signal = signalOf(context, metric);
  const [sampled, fresh, starting] = (['Running', 'Running', 'Pending'] as const).map(
    (phase): Pods => ({
      count: 0,
      phase,
      deleting: false,
      ready: phase === 'Running',
      ageMs: Infinity,
      sinceReadinessChangedMs: Infinity,
      request: Math.round(signal.full * 1000),
      value: Number.NaN,
    }),
  );
  const isWhole = type === 'Value' || (external && type === 'AverageValue');
  const reading: Reading = {
    type,
    target: type === 'Utilization' ? target : Math.max(1, Math.round(target * 1000)),
    pods: [sampled, fresh, starting],
    value: undefined,
    cpuSampledFromMs: metric === 'cpu' ? context.delayMs + HPA_SYNC_MS : undefined,
  };
  return (metrics) => {
    const { ready, replicas, meanReady } = metrics;
    const milli = 1000 * signal.read(metrics);
    // Pods that became ready since the sample was taken are not in it.
    sampled.count = Math.min(ready, Math.floor(meanReady));
    fresh.count = ready - sampled.count;
    starting.count = replicas - ready;
    if (isWhole) reading.value = Math.round(milli);
    else sampled.value = signal.isAverage ? milli : milli / meanReady;
    return reading;
  };
}
