import type { HpaMetric } from '@cloudtick/scaler';
import { LIMITS } from '@cloudtick/scenario';
import * as z from 'zod';

/** A metric as a manifest has it, before it is matched to something that the service has. */
export interface WrittenMetric extends Omit<HpaMetric, 'metric'> {
  /** Its place in the manifest's list. */
  position: number;
  name: string;
  /** What it measures, where the manifest leaves no doubt. */
  measures?: 'cpu' | 'memory' | 'backlog';
  container?: string;
  activation?: number;
}

/** What an HPA or a ScaledObject says. */
export interface Autoscaler {
  workload: { kind?: string; name: string };
  min: number;
  max: number;
  metrics: WrittenMetric[];
  /** Other parameters of the `hpa` and `keda` policies, as a scenario would write them. */
  params: Record<string, unknown>;
  notModelled: string[];
}

export const replicaCount = z.int().min(0).max(LIMITS.replicas, `is past the limit of ${LIMITS.replicas} replicas`);
export const scaleTargetRef = z.looseObject({ kind: z.string().optional(), name: z.string() });
