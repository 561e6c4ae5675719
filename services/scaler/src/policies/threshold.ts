import { duration, period, roundUp, share } from '@cloudtick/scenario';
import * as z from 'zod';
import { type Decision, defineScaler, type Metrics, type ScalingContext, type Watch } from '../policy.ts';
import { exceeds, metricName, signalOf, utilisationOf } from '../signals.ts';

/** Latency tells that replicas are short, but not by how many. */
const GROWTH_FOR_LATENCY = 1.25;

export const bandShape = {
  up: share.positive().default(0.7).describe('Scale out above this utilisation.'),
  down: share.default(0.4).describe('Scale in below this utilisation.'),
  cooldown: duration.prefault('3m').describe('The least time between two actions.'),
  metrics: z
    .array(metricName)
    .min(1)
    .default(['demand'])
    .describe('It scales out when any of these is above the band, and in when all are below it.'),
  latency: period.optional().describe('While mean latency is above this, it adds a quarter more replicas each time.'),
};

type Band = z.output<z.ZodObject<typeof bandShape>>;

export const threshold = defineScaler({
  name: 'threshold',
  description: 'Scales when utilisation leaves a band, to the middle of that band, then waits out a cooldown.',
  params: z.strictObject(bandShape).refine(({ up, down }) => down < up, 'down must be below up'),
  watches: bandWatches,
  create(params, context) {
    const { up, down } = params;
    const { loadOf, act } = bandKeeper(params, context);
    return {
      decide(metrics) {
        const load = loadOf(metrics);
        const utilisation = load === 0 ? 0 : load / metrics.replicas;
        const inputs: Record<string, number> = metrics.replicas > 0 ? { load, utilisation } : { load };
        const middle = roundUp(load / ((up + down) / 2));
        if (exceeds(utilisation, up)) return act(metrics, { replicas: middle, reason: 'above the band', inputs });
        if (exceeds(down, utilisation)) {
          return act(metrics, { replicas: Math.min(middle, metrics.replicas), reason: 'below the band', inputs });
        }
        return act(metrics, { replicas: metrics.replicas, reason: 'within the band', inputs });
      },
    };
  },
});

export function bandWatches({ metrics, latency }: Band): Watch[] {
  const watches: Watch[] = metrics.map((metric) => ({ metric, asUtilisation: true }));
  return latency === undefined ? watches : [...watches, { metric: 'latency' }];
}

/** What both threshold policies do around their own rule. */
export function bandKeeper({ metrics: names, cooldown, latency = Infinity }: Band, context: ScalingContext) {
  const { min, max } = context.target;
  const signals = names.map((name) => signalOf(context, name));
  const memory = context.state.keep('memory', () => ({ coolAtMs: 0 }));
  return {
    /** The replicas that the busiest metric would fill. A metric that is missing is passed over. */
    loadOf(metrics: Metrics): number {
      let load = 0;
      for (const signal of signals) load = Math.max(load, utilisationOf(signal.read(metrics), signal, 1) || 0);
      return load;
    },

    /** Raises a wish for latency's sake, and holds it through the cooldown unless it `isUrgent`. */
    act(
      { nowMs, replicas, ready, latencyMs }: Metrics,
      wish: Decision & Required<Pick<Decision, 'inputs'>>,
      isUrgent = false,
    ): Decision {
      if (latencyMs > latency) {
        // Replicas that are still starting are the answer to this latency already.
        const least = Math.max(replicas, roundUp(ready * GROWTH_FOR_LATENCY));
        if (least > wish.replicas) Object.assign(wish, { replicas: least, reason: 'latency is too high' });
        wish.inputs.latencyMs = latencyMs;
      }
      if (Math.max(min, Math.min(max, wish.replicas)) === replicas) return wish;
      // With no replica at all, nothing is left to settle down.
      if (nowMs < memory.coolAtMs && !isUrgent && replicas > 0) {
        return { replicas, reason: 'cooling down', inputs: { ...wish.inputs, wanted: wish.replicas } };
      }
      memory.coolAtMs = nowMs + cooldown;
      return wish;
    },
  };
}
