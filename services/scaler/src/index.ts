import { awsStep } from './policies/aws-step.ts';
import { awsTargetTracking } from './policies/aws-target-tracking.ts';
import { clairvoyant } from './policies/clairvoyant.ts';
import { clusterAutoscaler } from './policies/cluster-autoscaler.ts';
import { hpa } from './policies/hpa/index.ts';
import { keda } from './policies/keda.ts';
import { knative } from './policies/knative.ts';
import { predictive } from './policies/predictive.ts';
import { predictiveThreshold } from './policies/predictive-threshold.ts';
import { schedule } from './policies/schedule.ts';
import { fixed } from './policies/static.ts';
import { threshold } from './policies/threshold.ts';
import type { ScalerDefinition } from './policy.ts';

export const scalers: readonly ScalerDefinition[] = [
  fixed,
  threshold,
  predictiveThreshold,
  predictive,
  hpa,
  keda,
  knative,
  awsStep,
  awsTargetTracking,
  schedule,
  clusterAutoscaler,
  clairvoyant,
];

export * from './policies/hpa/index.ts';
export { cronTrigger, type KedaParams } from './policies/keda.ts';
export * from './policy.ts';
export * from './scaler.ts';
export * from './signals.ts';
