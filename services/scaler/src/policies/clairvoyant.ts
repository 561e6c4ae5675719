import { RunError } from '@cloudtick/kernel';
import { roundUp } from '@cloudtick/scenario';
import * as z from 'zod';
import { defineScaler } from '../policy.ts';

export const clairvoyant = defineScaler({
  name: 'clairvoyant',
  description:
    'A lower bound, not a real policy: it knows the future, and keeps the fewest replicas that are never overloaded.',
  params: z.strictObject({}),
  seesFuture: true,
  create(_params, { target, future, tickMs, state }) {
    if (!future) throw new RunError(`The demand of ${target.name} is not known ahead, so it cannot be clairvoyant.`);
    const { count, timeMs, value } = future;
    /** The samples from now until a replica ordered at the next turn would be ready, and the largest of them. */
    const window = state.keep('window', () => ({ first: 0, end: 0, peak: 0 }));
    return {
      decide({ nowMs }) {
        while (window.first + 1 < count && timeMs[window.first + 1] <= nowMs) window.first++;
        if (window.peak < window.first) window.peak = window.end = window.first;
        const untilMs = Math.min(nowMs + tickMs + target.startupMs, target.endMs);
        for (; window.end < count && timeMs[window.end] < untilMs; window.end++) {
          if (value[window.end] >= value[window.peak]) window.peak = window.end;
        }
        const peak = value[window.peak];
        return { replicas: roundUp(peak / target.capacity), reason: 'known demand', inputs: { peak } };
      },
    };
  },
});
