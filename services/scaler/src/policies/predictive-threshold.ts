import { HOUR_MS, MINUTE_MS } from '@cloudtick/kernel';
import type { Forecast } from '@cloudtick/protocol';
import { roundUp, share } from '@cloudtick/scenario';
import * as z from 'zod';
import { defineScaler } from '../policy.ts';
import { exceeds, signalOf } from '../signals.ts';
import { bandKeeper, bandShape, bandWatches } from './threshold.ts';

/** An adaptive band sinks a hundredth for each minute of overload, and rises a hundredth for each hour without. */
const SINK_PER_MS = 0.01 / MINUTE_MS;
const RISE_PER_MS = 0.01 / HOUR_MS;
/** How far it may move either way, as a share of its thresholds. */
const MOST_SHIFT = 0.2;

export const predictiveThreshold = defineScaler({
  name: 'predictive-threshold',
  description:
    'Applies the thresholds to the forecast as well as the present, and takes a larger step before a critical level.',
  params: z
    .strictObject({
      ...bandShape,
      critical: share
        .default(0.9)
        .describe('Above this it ignores the cooldown, and scales to the bottom of the band.'),
      adaptive: z.boolean().default(false).describe('Lowers the band after overloads, and raises it in calm times.'),
      costWeight: share
        .default(0.5)
        .describe('Where in the band it aims: 0 is the bottom, for performance, and 1 the top, for cost.'),
    })
    .refine(({ up, down }) => down < up, 'down must be below up')
    .refine(({ up, critical }) => up <= critical, 'critical must not be below up'),
  horizonMs: (_params, { startupMs, tickMs }) => startupMs + tickMs,
  watches: bandWatches,
  create(params, context) {
    const { critical, adaptive, costWeight } = params;
    const { target, tickMs, state } = context;
    const { loadOf, act } = bandKeeper(params, context);
    const { full } = signalOf(context, 'demand');
    const band = state.keep('band', () => ({ shift: 0 }));
    return {
      decide(metrics) {
        const { nowMs, replicas, overloaded } = metrics;
        if (adaptive) {
          const shift = band.shift + tickMs * (overloaded > 0 ? -SINK_PER_MS : RISE_PER_MS);
          band.shift = Math.max(-MOST_SHIFT, Math.min(MOST_SHIFT, shift));
        }
        const factor = Math.min(1 + band.shift, critical / params.up);
        const up = params.up * factor;
        const down = params.down * factor;
        const load = loadOf(metrics);
        const forecast = peakOf(metrics.forecast, nowMs + target.startupMs + tickMs) / full;
        const peak = Math.max(load, forecast);
        const inputs = { load, forecast, up, down };
        const aim = down + costWeight * (up - down) || up / 2;
        const aimed = roundUp(peak / aim);

        // The decision matrix: the worse of the present and the forecast picks the row.
        if (exceeds(peak, critical * replicas)) {
          const reason = forecast > load ? 'critical level forecast' : 'critical level';
          return act(
            metrics,
            { replicas: Math.max(aimed, roundUp(peak / Math.max(down, aim / 2))), reason, inputs },
            true,
          );
        }
        if (exceeds(peak, up * replicas)) {
          const reason = exceeds(load, up * replicas) ? 'above the band' : 'forecast above the band';
          return act(metrics, { replicas: aimed, reason, inputs });
        }
        if (exceeds(down * replicas, peak)) {
          return act(metrics, { replicas: Math.min(aimed, replicas), reason: 'below the band', inputs });
        }
        const reason = exceeds(down * replicas, load) ? 'held for the forecast' : 'within the band';
        return act(metrics, { replicas, reason, inputs });
      },
    };
  },
});

function peakOf(forecast: Forecast | undefined, untilMs: number): number {
  let peak = 0;
  for (let step = 0; forecast && step < forecast.count && forecast.startMs + step * forecast.stepMs < untilMs; step++) {
    peak = Math.max(peak, forecast.median[step]);
  }
  return peak;
}
