import * as z from 'zod';
import { LIMITS } from './limits.ts';
import { period, share } from './units.ts';

const spikes = z.strictObject({
  every: period.prefault('2d').describe('The mean time between two spikes.'),
  height: z.number().min(1).default(3).describe('What a spike multiplies demand by at its start.'),
  lasting: period.prefault('30m').describe('How long it takes to fade.'),
});

export const syntheticDemand = z
  .strictObject({
    mean: z.number().positive().describe("Mean demand at the start, in the service's unit."),
    duration: period.prefault('14d').describe('How long the series is.'),
    step: period.prefault('1m').describe('The time between two samples.'),
    daily: share.default(0.5).describe('How far the daily cycle rises and falls, as a share of the mean.'),
    weekly: share.default(0.3).describe('How much lower demand is at weekends.'),
    trend: z.number().min(-1).default(0).describe('Growth in a week, as a share of the mean.'),
    noise: share.default(0.05).describe('The standard deviation of the noise, as a share of demand.'),
    spikes: spikes.optional().describe('Sudden rises at random times.'),
  })
  .refine(({ duration, step }) => duration / step <= LIMITS.samples, {
    path: ['step'],
    message: `the series would be past the limit of ${LIMITS.samples} samples`,
  })
  .refine(({ spikes, step }) => !spikes || spikes.every >= step, {
    path: ['spikes', 'every'],
    message: 'must not be shorter than the step',
  });

export type SyntheticDemand = z.output<typeof syntheticDemand>;
