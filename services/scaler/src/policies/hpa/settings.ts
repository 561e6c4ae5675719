import { SECOND_MS } from '@cloudtick/kernel';
import type { Watch } from '../../policy.ts';
import { signalOf, type Watched } from '../../signals.ts';
import { CONTROLLER_DEFAULTS } from './controller.ts';
import type { Behavior, HpaMetric, HpaParams } from './spec.ts';

const DEFAULT_TARGET = 0.7;

export function hpaWatches({ metrics = [], target }: HpaParams): Watch[] {
  const load = target === undefined ? -1 : loadMetric(metrics);
  return metrics.map(({ metric, type }, index) => ({
    metric,
    asUtilisation: type === 'Utilization' || index === load,
  }));
}

/** The position of the metric that `target` applies to: the first that follows load, or else the first of all. */
export function loadMetric(metrics: readonly HpaMetric[]): number {
  const followsLoad = ({ metric, type }: HpaMetric) => (metric === 'cpu' || metric === 'demand') && type !== 'Value';
  return Math.max(0, metrics.findIndex(followsLoad));
}

/** The metrics with `target` applied. Without any, it scales on CPU utilisation or on requests per replica. */
export function metricsOf({ metrics, target }: HpaParams, watched: Watched): HpaMetric[] {
  if (metrics && target === undefined) return metrics;
  const listed: HpaMetric[] = metrics ?? [
    watched.target.unit === 'cores'
      ? { metric: watched.service ? 'cpu' : 'demand', type: 'Utilization', target: 0 }
      : { metric: 'demand', type: 'AverageValue', target: 0 },
  ];
  const position = loadMetric(listed);
  const load = listed[position];
  const share = target ?? DEFAULT_TARGET;
  // A manifest can hold only whole percents and whole thousandths.
  const amount = Math.max(1, Math.round(share * signalOf(watched, load.metric).full * 1000)) / 1000;
  return listed.with(position, { ...load, target: load.type === 'Utilization' ? Math.round(100 * share) : amount });
}

/** The `behavior` block with the windows applied. Setting a window gives it one, as in a manifest. */
export function behaviorOf({ behavior, scaleUpWindow, scaleDownWindow }: HpaParams): Behavior | undefined {
  return withWindow(withWindow(behavior, 'scaleUp', scaleUpWindow), 'scaleDown', scaleDownWindow);
}

function withWindow(behavior: Behavior | undefined, direction: keyof Behavior, windowMs?: number) {
  if (windowMs === undefined) return behavior;
  return { ...behavior, [direction]: { ...behavior?.[direction], stabilizationWindowSeconds: windowMs / SECOND_MS } };
}

/** Whether pods that are flat out would still look within tolerance of this target, so that it never scales up. */
export function isFrozenBySaturation(metric: HpaMetric, params: HpaParams, watched: Watched): boolean {
  const { ceiling, full } = signalOf(watched, metric.metric);
  const tolerance = Number(params.behavior?.scaleUp?.tolerance ?? params.tolerance ?? CONTROLLER_DEFAULTS.tolerance);
  const saturated = metric.type === 'Utilization' ? Math.floor((100 * ceiling) / full + 1e-9) : ceiling;
  return metric.type !== 'Value' && saturated / metric.target <= 1 + tolerance + 1e-9;
}
