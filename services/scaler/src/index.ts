import { predictive } from './policies/predictive.ts';
import { fixed } from './policies/static.ts';
import { threshold } from './policies/threshold.ts';
import type { ScalerDefinition } from './policy.ts';

export const scalers: readonly ScalerDefinition[] = [fixed, threshold, predictive];

export * from './policy.ts';
export * from './scaler.ts';
