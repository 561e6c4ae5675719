import * as z from 'zod';
import { defineScaler } from '../policy.ts';

export const fixed = defineScaler({
  name: 'static',
  description: 'Never scales: the initial replicas stay for the whole run.',
  params: z.strictObject({}),
  create: () => ({ periodMs: Infinity, decide: ({ replicas }) => ({ replicas, reason: 'static' }) }),
});
