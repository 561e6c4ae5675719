import * as z from 'zod';
import { LIMITS } from './limits.ts';
import { scalerBlock } from './policy.ts';
import { seriesOptions } from './reading.ts';
import { duration, mebibytes, millis } from './units.ts';

export const DEMAND_UNITS = ['rps', 'count', 'counter', 'cores', 'millicores'] as const;
export type DemandUnit = (typeof DEMAND_UNITS)[number];

const demand = z.strictObject({
  series: z.string().min(1).describe('A file of times and values. Each value holds until the next.'),
  unit: z
    .enum(DEMAND_UNITS)
    .default('rps')
    .describe('Requests per second, requests per sample, a cumulative count of requests, or CPU use.'),
  ...seriesOptions.shape,
});

const replica = z.strictObject({
  capacity: z
    .number()
    .positive()
    .optional()
    .describe('What one ready replica serves, in requests per second, or in cores for CPU demand.'),
  startup: duration.prefault('1m').describe('From being placed to being ready.'),
  cpu: millis.optional().describe('Cores that a replica reserves on its node.'),
  memory: mebibytes.optional().describe('Memory that a replica reserves on its node.'),
  pricePerHour: z.number().min(0).optional().describe('What one replica costs for each hour.'),
});

const replicaCount = z.int().min(0).max(LIMITS.replicas);

const replicas = z
  .strictObject({
    min: replicaCount.default(1),
    max: replicaCount.min(1).default(LIMITS.replicas),
    initial: replicaCount.optional().describe('Ready at time 0. By default, what the first sample needs.'),
  })
  .refine(({ min, max }) => min <= max, 'min must not be above max');

export const service = z.strictObject({
  name: z.string().min(1).default('service'),
  demand,
  replica: replica.prefault({}),
  replicas: replicas.prefault({}),
  timeout: duration.prefault('30s').describe('A request that would wait longer than this is dropped.'),
  scaler: scalerBlock.prefault({}),
});

export type Service = z.output<typeof service>;
