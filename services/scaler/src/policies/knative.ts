import { duration, period, roundUp, share } from '@cloudtick/scenario';
import * as z from 'zod';
import { defineScaler } from '../policy.ts';
import { signalOf } from '../signals.ts';
import { WindowPeak } from '../window-peak.ts';

const PERIOD_MS = 2000;

export const knative = defineScaler({
  name: 'knative',
  description: "Knative's pod autoscaler: a stable window, a short panic window for bursts, and scaling to zero.",
  params: z.strictObject({
    metric: z
      .enum(['rps', 'concurrency'])
      .default('rps')
      .describe('What it scales on. Concurrency needs `replica.serviceTime`.'),
    target: share.positive().default(0.7).describe("The share of a replica's capacity to aim for."),
    stableWindow: period
      .refine((ms) => ms >= 6000 && ms <= 3_600_000, 'must be from 6s to 1h')
      .prefault('60s')
      .describe('What it averages over in calm times.'),
    panicWindow: share
      .positive()
      .default(0.1)
      .describe('What it averages over in a panic, as a share of the stable window.'),
    panicThreshold: z
      .number()
      .min(1.1)
      .max(10)
      .default(2)
      .describe('It panics on needing this many times the ready count.'),
    maxScaleUpRate: z.number().gt(1).default(1000).describe('One decision multiplies the ready count by at most this.'),
    maxScaleDownRate: z.number().gt(1).default(2).describe('One decision divides the ready count by at most this.'),
    scaleDownDelay: duration.prefault('0s').describe('How long fewer replicas must suffice before it scales down.'),
    scaleToZeroGrace: duration.prefault('30s').describe('How long the last replica outlives the wish for none.'),
  }),
  watches: ({ metric }) => [{ metric: metric === 'rps' ? 'demand' : metric }],
  create(params, context) {
    const { stableWindow, panicThreshold, maxScaleUpRate, maxScaleDownRate } = params;
    const { state, target } = context;
    const signal = signalOf(context, params.metric === 'rps' ? 'demand' : params.metric);
    const aim = params.target * signal.full;
    const stableSamples = Math.round(stableWindow / PERIOD_MS);
    const panicSamples = Math.max(1, Math.round(stableSamples * params.panicWindow));
    const delayed = new WindowPeak(state.part('delayed'), params.scaleDownDelay);
    const memory = state.keep('memory', () => ({
      samples: new Float64Array(stableSamples),
      taken: 0,
      // Knowing no history, it starts in a panic, which keeps it from scaling down.
      panicPods: target.initial > 1 ? target.initial : 0,
      breachMs: 0,
      wantedMs: 0,
    }));

    const meanOfLast = (most: number) => {
      const { samples, taken } = memory;
      const count = Math.min(most, taken);
      let sum = 0;
      for (let back = 0, at = taken % stableSamples; back < count; back++) {
        at = (at || stableSamples) - 1;
        sum += samples[at];
      }
      return sum / count;
    };

    return {
      periodMs: PERIOD_MS,
      decide(metrics) {
        const { nowMs } = metrics;
        memory.samples[memory.taken++ % stableSamples] = signal.read(metrics) || 0;
        const stable = meanOfLast(stableSamples);
        const panic = meanOfLast(panicSamples);
        const ready = Math.max(1, metrics.ready);
        const least = Math.floor(ready / maxScaleDownRate);
        const most = Math.ceil(ready * maxScaleUpRate);
        const forStable = Math.min(most, Math.max(least, roundUp(stable / aim)));
        const forPanic = Math.min(most, Math.max(least, roundUp(panic / aim)));

        const isBreach = roundUp(panic / aim) / ready >= panicThreshold;
        if (isBreach) memory.breachMs = nowMs;
        const panics = isBreach || (memory.panicPods > 0 && nowMs <= memory.breachMs + stableWindow);
        memory.panicPods = panics ? Math.max(memory.panicPods, forStable, forPanic) : 0;
        const wanted = panics ? memory.panicPods : forStable;
        const replicas = delayed.add(nowMs, wanted);
        const inputs = { stable, panic, wanted };
        if (replicas > 0) memory.wantedMs = nowMs;
        else if (metrics.replicas > 0 && nowMs < memory.wantedMs + params.scaleToZeroGrace) {
          return { replicas: 1, reason: 'grace before zero', inputs };
        }
        if (replicas > wanted) return { replicas, reason: 'held by the scale-down delay', inputs };
        return { replicas, reason: panics ? 'panic window' : 'stable window', inputs };
      },
    };
  },
});
