import * as z from 'zod';
import { LIMITS } from './limits.ts';
import { scalerBlock } from './policy.ts';
import { cloudWatchMetric, provider } from './provider.ts';
import { seriesSource } from './reading.ts';
import { syntheticDemand } from './synthetic-demand.ts';
import { duration, mebibytes, millis, parseQuantity, period } from './units.ts';

export const DEMAND_UNITS = ['rps', 'count', 'counter', 'cores', 'millicores'] as const;
export type DemandUnit = (typeof DEMAND_UNITS)[number];

/** Averages over replicas, which become cores once the replicas are counted. */
export const UTILISATION_UNITS = ['utilisation', 'percent'] as const;

/** What a scaler can watch without a series of its own. */
export const BUILT_IN_METRICS = ['demand', 'cpu', 'latency', 'backlog', 'concurrency'] as const;

const MOST_NAMED_METRICS = 16;

/** A number above zero, which may be written as a Kubernetes quantity. */
export const amount = z.codec(z.union([z.number(), z.string()], 'expected a number'), z.number(), {
  decode(input, { issues }) {
    const value = typeof input === 'number' ? input : parseQuantity(input.trim());
    if (!(value > 0 && value < Infinity)) {
      issues.push({ code: 'custom', input, message: `"${input}" is not a number above 0, such as 100, 500m or 2Gi` });
    }
    return value;
  },
  encode: (value) => value,
});

const replicaCount = z.int().min(0).max(LIMITS.replicas, `is past the limit of ${LIMITS.replicas} replicas`);

const demand = z.strictObject({
  ...seriesSource.shape,
  generate: syntheticDemand.optional().describe('Synthetic demand, in place of a series.'),
  cloudwatch: cloudWatchMetric.optional().describe('For `live`, the CloudWatch metric to read.'),
  tokenFile: z.string().min(1).optional().describe('For `live`, a file with a bearer token for Prometheus.'),
  freshness: z
    .string()
    .min(1)
    .optional()
    .describe('For `live`, a series selector whose newest sample dates the query. By default, each selector in it.'),
  unit: z
    .enum([...DEMAND_UNITS, ...UTILISATION_UNITS])
    .default('rps')
    .describe(
      'Requests per second, requests per sample, a cumulative count, total CPU use, or the average CPU utilisation of a replica, as a share or in percent.',
    ),
  replicas: z
    .union([z.number().positive().max(LIMITS.replicas), seriesSource], 'expected a number, or a block with "series"')
    .optional()
    .describe(
      'How many replicas an average utilisation was taken over: a number, or a series, by default in the same file.',
    ),
});

const namedMetric = z.strictObject({
  ...seriesSource.shape,
  capacity: amount
    .optional()
    .describe('How much of it one replica holds at 100% utilisation. For `memory`, in bytes, it is `replica.memory`.'),
});

const replica = z.strictObject({
  capacity: amount
    .optional()
    .describe('What one ready replica serves, in requests per second, or in cores for CPU demand.'),
  startup: duration.prefault('1m').describe('From being placed to being ready.'),
  shutdown: duration
    .prefault('0s')
    .describe('How long a replica that has stopped serving still holds its room and is paid for.'),
  serviceTime: period.optional().describe('The mean time that a request takes when it need not wait. Gives latency.'),
  cpu: millis.optional().describe('Cores that a replica reserves on its node. CPU utilisation is a share of this.'),
  cpuLimit: millis.optional().describe('The most cores that a replica can use.'),
  memory: mebibytes.optional().describe('Memory that a replica reserves on its node.'),
  pricePerHour: z.number().min(0).optional().describe('What one replica costs for each hour.'),
});

const replicas = z
  .strictObject({
    min: replicaCount.default(1).describe('The fewest that the scaler may keep.'),
    max: replicaCount.min(1).default(LIMITS.replicas).describe('The most that the scaler may ask for.'),
    initial: replicaCount.optional().describe('Ready at time 0. By default, what the first sample needs.'),
  })
  .refine(({ min, max }) => min <= max, 'min must not be above max');

const slo = z.strictObject({
  latency: period.describe('A request that takes longer than this, or is dropped, misses the objective.'),
  share: z
    .number()
    .gt(0)
    .lt(1, 'is a share below 1, so write 95% as 0.95')
    .default(0.95)
    .describe('The service is outside its objective while fewer than this share of requests meet it.'),
});

export const service = z.strictObject({
  name: z.string().min(1).default('service').describe('What results call it.'),
  datacenter: z
    .string()
    .min(1)
    .optional()
    .describe('The datacenter that it runs in. By default, a seeded choice weighted by capacity.'),
  demand: demand.describe('The load over time.'),
  metrics: z
    .record(z.string(), namedMetric)
    .refine((named) => Object.keys(named).length <= MOST_NAMED_METRICS, `is past the limit of ${MOST_NAMED_METRICS}`)
    .refine(
      (named) => BUILT_IN_METRICS.every((name) => !Object.hasOwn(named, name)),
      `these names are taken: ${BUILT_IN_METRICS.join(', ')}`,
    )
    .optional()
    .describe('Further series that a scaler may watch, by name. Each is a total over all replicas.'),
  metricDelay: duration
    .optional()
    .describe('How old a metric is when it reaches the scaler. By default 30s with a manifest, and otherwise 0s.'),
  replica: replica.prefault({}).describe('What one replica is.'),
  replicas: replicas.prefault({}).describe('How many there may be.'),
  timeout: duration.prefault('30s').describe('A request that has waited this long is dropped.'),
  slo: slo.optional().describe('The service level objective.'),
  scaler: scalerBlock.prefault({}).describe('The autoscaler, with its own parameters.'),
  provider: provider.optional().describe('The real thing that `live` scales. A simulation ignores it.'),
});

export type Service = z.output<typeof service>;

/** The key of a service's named metric among a run's series. */
export function metricKey(target: number, name: string): string {
  return `metric/${target}/${name}`;
}
