import { behavior, cronTrigger } from '@cloudtick/scaler';
import { parseQuantity } from '@cloudtick/scenario';
import * as z from 'zod';
import { type Autoscaler, replicaCount, scaleTargetRef, type WrittenMetric } from './autoscaler.ts';
import { otherKeys, type Resource } from './resources.ts';

/** What scalers call their target: the length of a queue, and anything else. */
const QUEUE_KEYS = [
  'queueLength',
  'lagThreshold',
  'listLength',
  'messageCount',
  'targetQueueSize',
  'pendingEntriesCount',
];
const LEVEL_KEYS = ['threshold', 'value', 'targetValue', 'targetMetricValue', 'queryValue', 'targetQueryValue'];

const metricType = z.enum(['Utilization', 'AverageValue', 'Value']);
const seconds = z.int().min(0).optional();

const trigger = z.looseObject({
  type: z.string(),
  name: z.string().optional(),
  metricType: metricType.optional(),
  metadata: z.record(z.string(), z.coerce.string()).default({}),
  authenticationRef: z.unknown().optional(),
});
const hpaConfig = z.looseObject({ name: z.string().optional(), behavior: behavior.optional() });
const advanced = z.looseObject({ horizontalPodAutoscalerConfig: hpaConfig.optional() });
const scaledObjectSpec = z.looseObject({
  scaleTargetRef,
  pollingInterval: z.int().positive().optional(),
  cooldownPeriod: seconds,
  initialCooldownPeriod: seconds,
  idleReplicaCount: z.literal(0, 'KEDA supports only 0').optional(),
  minReplicaCount: replicaCount.default(0),
  maxReplicaCount: replicaCount.min(1).default(100),
  advanced: advanced.default({}),
  triggers: z.array(trigger).min(1),
});
const scaledObject = z.looseObject({
  metadata: z.looseObject({ annotations: z.record(z.string(), z.unknown()).optional() }).optional(),
  spec: scaledObjectSpec,
});

export function readScaledObject(resource: Resource): Autoscaler {
  const { metadata, spec } = resource.read(scaledObject);
  const config = spec.advanced.horizontalPodAutoscalerConfig ?? {};
  const notModelled = [
    ...otherKeys(spec, scaledObjectSpec, 'spec.'),
    ...otherKeys(spec.advanced, advanced, 'spec.advanced.'),
    ...otherKeys(config, hpaConfig, 'spec.advanced.horizontalPodAutoscalerConfig.'),
    ...Object.keys(metadata?.annotations ?? {}).filter((name) => name.startsWith('autoscaling.keda.sh/')),
  ];
  const metrics: WrittenMetric[] = [];
  const crons: z.input<typeof cronTrigger>[] = [];
  for (const [position, each] of spec.triggers.entries()) {
    notModelled.push(...otherKeys(each, trigger, `spec.triggers.${position}.`));
    const { start, end, timezone: timeZone, desiredReplicas } = each.metadata;
    const cron =
      each.type === 'cron'
        ? cronTrigger.safeParse({ start, end, timeZone, replicas: Number(desiredReplicas) })
        : undefined;
    const metric = cron ? undefined : metricOf(resource, each, position);
    if (cron?.success) crons.push(cron.data);
    else if (metric) metrics.push(metric);
    else
      notModelled.push(
        `the ${each.type} trigger (${cron?.error?.issues[0].message ?? 'its target is not recognised'})`,
      );
  }
  const written = (value?: number) => (value === undefined ? undefined : `${value}s`);
  const idles = spec.idleReplicaCount === 0 && spec.minReplicaCount > 0;
  return {
    workload: spec.scaleTargetRef,
    min: idles ? 0 : spec.minReplicaCount,
    max: spec.maxReplicaCount,
    metrics,
    params: {
      behavior: config.behavior,
      crons: crons.length > 0 ? crons : undefined,
      pollingInterval: written(spec.pollingInterval),
      cooldownPeriod: written(spec.cooldownPeriod),
      initialCooldownPeriod: written(spec.initialCooldownPeriod),
      minActive: idles ? spec.minReplicaCount : undefined,
    },
    notModelled,
  };
}

/** Where a trigger's metadata has its target. */
export function targetKeyOf(metadata: object): string | undefined {
  return [...QUEUE_KEYS, ...LEVEL_KEYS].find((name) => Object.hasOwn(metadata, name));
}

function metricOf(resource: Resource, each: z.output<typeof trigger>, position: number): WrittenMetric | undefined {
  const { type: scaler, metadata } = each;
  const key = targetKeyOf(metadata);
  if (!key) return undefined;
  const numberAt = (name: string, least: number) => {
    const value = parseQuantity(metadata[name]);
    if (value >= least) return value;
    throw resource.error(
      ['spec', 'triggers', position, 'metadata', name],
      `"${metadata[name]}" is not a number of ${least} or more`,
    );
  };
  const target = numberAt(key, 0.001);
  if (scaler === 'cpu' || scaler === 'memory') {
    const type = each.metricType ?? metricType.catch('Utilization').parse(metadata.type);
    return {
      position,
      name: scaler,
      measures: scaler,
      container: metadata.containerName,
      type,
      target,
      external: false,
    };
  }
  const activationKey = Object.keys(metadata).find((name) => name.startsWith('activation'));
  return {
    position,
    name: each.name ?? metadata.metricName ?? scaler,
    measures: QUEUE_KEYS.includes(key) || metadata.mode === 'QueueLength' ? 'backlog' : undefined,
    type: each.metricType ?? 'AverageValue',
    target,
    external: true,
    activation: activationKey ? numberAt(activationKey, 0) : undefined,
  };
}
