import * as z from 'zod';
import type { FeatureSet } from './feature-set.ts';
import { lagFeatures } from './lags.ts';
import { paperFeatures } from './paper.ts';
import { relativeFeatures } from './relative.ts';

const scaling = { center: z.number(), unit: z.number().positive() };

/** A feature set with the constants that training fitted. An exported file carries it. */
export const featureSpec = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('relative'), periods: z.array(z.int().min(1)).length(3) }),
  z.object({
    kind: z.literal('lags'),
    lags: z.int().min(1).max(10_000),
    wavesMs: z.array(z.number().positive()).max(100),
    ...scaling,
  }),
  z.object({ kind: z.literal('paper'), low: z.number(), high: z.number(), ...scaling }),
]);

export type FeatureSpec = z.output<typeof featureSpec>;

export function featuresOf(spec: FeatureSpec): FeatureSet {
  if (spec.kind === 'relative') return relativeFeatures(spec);
  return spec.kind === 'lags' ? lagFeatures(spec) : paperFeatures(spec);
}
