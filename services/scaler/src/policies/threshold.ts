import { duration, roundUp, share } from '@cloudtick/scenario';
import * as z from 'zod';
import { defineScaler } from '../policy.ts';

export const threshold = defineScaler({
  name: 'threshold',
  description: 'Scales when utilisation leaves a band, to the middle of that band, then waits out a cooldown.',
  params: z
    .strictObject({
      up: share.positive().default(0.7).describe('Scale out above this utilisation.'),
      down: share.default(0.4).describe('Scale in below this utilisation.'),
      cooldown: duration.prefault('3m').describe('The least time between two actions.'),
    })
    .refine(({ up, down }) => down < up, 'down must be below up'),
  create({ up, down, cooldown }, { target, state }) {
    const memory = state.keep('memory', () => ({ coolAtMs: 0 }));
    return {
      decide({ nowMs, demand, replicas }) {
        const utilisation = demand === 0 ? 0 : demand / (replicas * target.capacity);
        if (utilisation >= down && utilisation <= up)
          return { replicas, reason: 'within the band', inputs: { utilisation } };
        const wanted = roundUp(demand / (target.capacity * ((up + down) / 2)));
        const inputs = { utilisation, wanted };
        if (nowMs < memory.coolAtMs) return { replicas, reason: 'cooling down', inputs };
        if (Math.max(target.min, Math.min(target.max, wanted)) !== replicas) memory.coolAtMs = nowMs + cooldown;
        return { replicas: wanted, reason: utilisation > up ? 'above the band' : 'below the band', inputs };
      },
    };
  },
});
