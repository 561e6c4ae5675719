import * as z from 'zod';
import { traceOptions } from './reading.ts';

export const jobs = z.strictObject({
  trace: z.string().min(1).describe('A file of jobs.'),
  ...traceOptions.shape,
});

export type Jobs = z.output<typeof jobs>;
