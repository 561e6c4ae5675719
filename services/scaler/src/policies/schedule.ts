import { MINUTE_MS } from '@cloudtick/kernel';
import { LIMITS } from '@cloudtick/scenario';
import * as z from 'zod';
import { defineScaler } from '../policy.ts';
import { timetable, timeZone, weeklyCron } from '../timetable.ts';

const entry = z.strictObject({
  cron: weeklyCron.describe('When it fires, as in "30 8 * * 1-5".'),
  replicas: z.int().min(0).max(LIMITS.replicas).describe('The count from then until another entry fires.'),
});

export const schedule = defineScaler({
  name: 'schedule',
  description: 'Sets the replicas by the time of the week, whatever the demand.',
  params: z.strictObject({ entries: z.array(entry).min(1).max(1000).describe('The weekly timetable.'), timeZone }),
  create({ entries, timeZone: zone }, { target }) {
    const replicasAt = timetable(
      entries.map(({ cron, replicas }) => ({ cron, value: replicas })),
      zone,
    );
    return {
      periodMs: MINUTE_MS,
      decide: ({ nowMs, demand }) => ({
        replicas: replicasAt(target.originMs + nowMs),
        reason: 'scheduled',
        inputs: { demand },
      }),
    };
  },
});
