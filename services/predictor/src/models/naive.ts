import { DAY_MS } from '@cloudtick/kernel';
import { period } from '@cloudtick/scenario';
import * as z from 'zod';
import { seasonalRow, stepsIn } from '../features/feature-set.ts';
import { meanChange } from '../features/volatility.ts';
import { defineForecaster, type History } from '../forecaster.ts';

export const lastValue = defineForecaster({
  name: 'last-value',
  description: 'Every coming step is like the latest.',
  params: z.strictObject({}),
  create: (_params, { horizon }) => ({
    forecast: ({ values }) => new Float64Array(horizon).fill(values[values.length - 1]),
  }),
});

export const seasonalNaive = defineForecaster({
  name: 'seasonal-naive',
  description: 'Each step is like the same step one season before; like the latest, until a season has passed.',
  params: z.strictObject({ season: period.prefault('1d').describe('The length of the cycle.') }),
  create: ({ season }, { horizon }) => ({
    forecast: ({ values, stepMs }) =>
      new Float64Array(horizon).map((_, step) => seasonBefore(values, step + 1, stepsIn(season, stepMs))),
  }),
});

/** Until there is enough to train on: the last value, or yesterday's once that has been the better guess. */
export function coldStart({ values, stepMs }: History, horizon: number): Float64Array {
  const origin = values.length - 1;
  const day = stepsIn(DAY_MS, stepMs);
  const rows = values.length - day;
  return new Float64Array(horizon).map((_, step) => {
    const isDaily =
      rows >= 6 && meanChange(values, origin, day, rows, 1) < meanChange(values, origin, step + 1, rows, 1);
    return isDaily ? seasonBefore(values, step + 1, day) : values[origin];
  });
}

function seasonBefore(values: Float64Array, ahead: number, season: number): number {
  return values[seasonalRow(values.length - 1, ahead, season)] ?? values[values.length - 1];
}
