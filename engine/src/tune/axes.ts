import type { Series } from '@cloudtick/protocol';
import { type HpaParams, isFrozenBySaturation, loadMetric, metricsOf, signalOf, type Watched } from '@cloudtick/scaler';
import { roundUp } from '@cloudtick/scenario';

/** One thing to vary. Its values run from the safest to the cheapest, and each sets keys of the service. */
export type Axis = Setting[];
export type Setting = Record<string, string | number>;

/** Quantiles of the replicas that demand needs, each a candidate for the minimum. */
const NEED_QUANTILES = [1, 0.995, 0.99, 0.98, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.25, 0.1, 0.02];
const WINDOWS = ['1h', '45m', '30m', '20m', '15m', '10m', '5m', '3m', '1m', '0s'];
const RISKS = [
  0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.003, 0.005, 0.007, 0.01, 0.013, 0.016, 0.02, 0.03, 0.05, 0.07, 0.1, 0.2, 0.5,
];

type Params = Record<string, unknown>;

/** What is worth varying in each policy, the most telling first. */
export const AXES: Record<string, (params: Params, watched: Watched) => Axis[]> = {
  hpa: hpaAxes,
  keda: hpaAxes,
  threshold: bandAxes,
  'predictive-threshold': bandAxes,
  predictive: () => [axis('risk', RISKS)],
  knative: (_, watched) => [axis('target', targetsBelowSaturation('demand', watched)), axis('scaleDownDelay', WINDOWS)],
  'aws-target-tracking': ({ metric }, watched) => [axis('target', targetsBelowSaturation(String(metric), watched))],
  'aws-step': ({ metric }, watched) => [
    targetsBelowSaturation(String(metric), watched).map((high) => ({
      'scaler.scaleOut.threshold': high,
      'scaler.scaleIn.threshold': hundredths(0.6 * high),
    })),
    axis('scaleIn.periods', [60, 30, 15, 10, 5, 3, 1]),
  ],
};

/** Minimums from what the busiest moment needs down to `least`. */
export function minimumAxis(demand: Series, untilMs: number, capacity: number, least: number, most: number): Axis {
  const rates = demand.value.slice(0, demand.timeMs.findLastIndex((ms) => ms < untilMs) + 1).sort();
  const needs = NEED_QUANTILES.map((share) => roundUp(rates[Math.floor(share * (rates.length - 1))] / capacity));
  const counts = [...needs, least].map((count) => Math.max(least, Math.min(most, count)));
  return [...new Set(counts)].map((min) => ({ 'replicas.min': min }));
}

function hpaAxes(params: HpaParams, watched: Watched): Axis[] {
  const windows = axis('scaleDownWindow', WINDOWS);
  const metrics = params.metrics?.length === 0 ? [] : metricsOf(params, watched);
  const position = loadMetric(metrics);
  const load = metrics[position];
  if (!load || load.type === 'Value' || Number.isNaN(signalOf(watched, load.metric).full)) return [windows];
  const targets = percentsUpTo(fullLoad(load.metric, watched)).filter(
    (target) => !isFrozenBySaturation(metricsOf({ ...params, target }, watched)[position], params, watched),
  );
  return targets.length > 0 ? [axis('target', targets), windows] : [windows];
}

function bandAxes({ critical = 1 }: Params, watched: Watched): Axis[] {
  const tops = targetsBelowSaturation('demand', watched).filter((up) => up <= Number(critical));
  return [
    tops.map((up) => ({ 'scaler.up': up, 'scaler.down': hundredths(0.6 * up) })),
    axis('cooldown', ['0s', '1m', '3m', '10m']),
  ];
}

/** A saturated metric never passes its ceiling, and so would never trip a threshold there. */
function targetsBelowSaturation(metric: string, watched: Watched): number[] {
  const { ceiling, full } = signalOf(watched, metric);
  return percentsUpTo(1).filter((share) => share < 0.95 * (ceiling / full));
}

/** The utilisation at which a replica is at its capacity. */
function fullLoad(metric: string, watched: Watched): number {
  const { ceiling, full } = signalOf(watched, metric);
  return Math.min(10, Number.isFinite(ceiling) ? ceiling / full : 1);
}

function percentsUpTo(most: number): number[] {
  const first = Math.ceil(5 * most);
  return Array.from({ length: Math.floor(100 * most) - first + 1 }, (_, at) => (first + at) / 100);
}

function hundredths(share: number): number {
  return Math.round(100 * share) / 100;
}

function axis(key: string, values: readonly (string | number)[]): Axis {
  return values.map((value) => ({ [`scaler.${key}`]: value }));
}
