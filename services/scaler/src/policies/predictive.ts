import { roundUp } from '@cloudtick/scenario';
import * as z from 'zod';
import { defineScaler } from '../policy.ts';

/** How many times the distance from the median to the 90% quantile covers a tenfold smaller risk. */
const MARGIN_PER_DECADE = 1;

export const predictive = defineScaler({
  name: 'predictive',
  description: 'Orders replicas one start-up time ahead of forecast demand, and never has fewer than demand needs now.',
  params: z.strictObject({
    risk: z.number().gt(0).max(0.5).default(0.01).describe('The share of requests that may meet an overload.'),
  }),
  horizonMs: (_params, { startupMs, tickMs }) => startupMs + tickMs,
  create({ risk }, { target, tickMs }) {
    const margin = -MARGIN_PER_DECADE * Math.log10(risk);
    return {
      decide({ nowMs, demand, forecast }) {
        let expected = 0;
        for (let step = 0; forecast && step < forecast.count; step++) {
          if (forecast.startMs + step * forecast.stepMs >= nowMs + target.startupMs + tickMs) break;
          const median = forecast.median[step];
          expected = Math.max(expected, median + margin * (forecast.upper[step] - median));
        }
        return {
          replicas: roundUp(Math.max(demand, expected) / target.capacity),
          reason: expected > demand ? 'forecast demand' : 'current demand',
          inputs: { demand, expected },
        };
      },
    };
  },
});
