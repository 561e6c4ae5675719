import { behavior } from '@cloudtick/scaler';
import { amount } from '@cloudtick/scenario';
import * as z from 'zod';
import { type Autoscaler, replicaCount, scaleTargetRef, type WrittenMetric } from './autoscaler.ts';
import { otherKeys, type Resource } from './resources.ts';

/** What Kubernetes scales on when a manifest names no metric. */
const DEFAULT_CPU_PERCENT = 80;

export const METRIC_KEYS = {
  Resource: 'resource',
  ContainerResource: 'containerResource',
  Pods: 'pods',
  Object: 'object',
  External: 'external',
} as const;

export const TARGET_KEYS = { Utilization: 'averageUtilization', AverageValue: 'averageValue', Value: 'value' } as const;

const metricSource = z.looseObject({
  name: z.string().optional(),
  container: z.string().optional(),
  metric: z.looseObject({ name: z.string() }).optional(),
  describedObject: z.unknown().optional(),
  target: z.strictObject({
    type: z.enum(['Utilization', 'AverageValue', 'Value']),
    averageUtilization: z.int().positive().optional(),
    averageValue: amount.optional(),
    // The API server prints a zero here beside an average.
    value: z.union([z.literal([0, '0']), amount], 'expected a quantity such as 100 or 500m').optional(),
  }),
});

const metric = z.strictObject({
  type: z.enum(['Resource', 'ContainerResource', 'Pods', 'Object', 'External']),
  resource: metricSource.optional(),
  containerResource: metricSource.optional(),
  pods: metricSource.optional(),
  object: metricSource.optional(),
  external: metricSource.optional(),
});

const hpaSpec = z.looseObject({
  scaleTargetRef,
  minReplicas: replicaCount.optional(),
  maxReplicas: replicaCount.min(1),
  metrics: z.array(metric).optional(),
  behavior: behavior.optional(),
  targetCPUUtilizationPercentage: z.int().positive().optional(),
});

const version = z.looseObject({ apiVersion: z.enum(['autoscaling/v2', 'autoscaling/v2beta2', 'autoscaling/v1']) });
const hpa = z.looseObject({
  metadata: z.looseObject({ annotations: z.record(z.string(), z.unknown()).optional() }).optional(),
  spec: hpaSpec,
});

export function readHpa(resource: Resource): Autoscaler {
  resource.read(version);
  const { metadata, spec } = resource.read(hpa);
  const notModelled = [
    ...otherKeys(spec, hpaSpec, 'spec.'),
    ...Object.keys(metadata?.annotations ?? {}).filter((name) => /^autoscaling\..*\/(metrics|behavior)$/.test(name)),
  ];
  const metrics = (spec.metrics ?? []).map((entry, position): WrittenMetric => {
    const path = ['spec', 'metrics', position, METRIC_KEYS[entry.type]];
    const source = entry[METRIC_KEYS[entry.type]];
    if (!source) throw resource.error(path, `is required for the type ${entry.type}`);
    const isResource = entry.type.endsWith('Resource');
    const name = isResource ? source.name : source.metric?.name;
    if (!name) throw resource.error([...path, isResource ? 'name' : 'metric'], 'is required');
    const { type } = source.target;
    const external = entry.type === 'Object' || entry.type === 'External';
    if (type === 'Utilization' ? !isResource : type === 'Value' && !external) {
      throw resource.error(
        [...path, 'target', 'type'],
        `a metric of the type ${entry.type} cannot have a target of the type ${type}`,
      );
    }
    const target = Number(source.target[TARGET_KEYS[type]]);
    if (!(target > 0)) throw resource.error([...path, 'target', TARGET_KEYS[type]], `is required for the type ${type}`);
    notModelled.push(...otherKeys(source, metricSource, `${path.join('.')}.`));
    const measures = isResource ? (name === 'cpu' ? 'cpu' : 'memory') : undefined;
    return { position, name, measures, container: source.container, type, target, external };
  });
  if (metrics.length === 0) {
    const target = spec.targetCPUUtilizationPercentage ?? DEFAULT_CPU_PERCENT;
    metrics.push({ position: 0, name: 'cpu', measures: 'cpu', type: 'Utilization', target });
  }
  return {
    workload: spec.scaleTargetRef,
    min: spec.minReplicas ?? 1,
    max: spec.maxReplicas,
    metrics,
    params: { behavior: spec.behavior },
    notModelled,
  };
}
