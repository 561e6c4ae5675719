import * as z from 'zod';
import { LIMITS } from './limits.ts';
import { mebibytes, millis } from './units.ts';

const power = z
  .strictObject({
    idleWatts: z.number().min(0).describe('Drawn by a host that is on and does nothing.'),
    maxWatts: z.number().min(0).describe('Drawn with every core busy. In between, power is linear in CPU use.'),
  })
  .refine((watts) => watts.maxWatts >= watts.idleWatts, 'maxWatts must not be below idleWatts');

const hostGroup = z.strictObject({
  count: z.int().min(1).max(LIMITS.hosts).default(1).describe('How many such hosts there are.'),
  cpu: millis.describe('Cores in each host.'),
  memory: mebibytes.optional().describe('Memory in each host. Without it, memory is no constraint.'),
  gpu: millis.prefault(0).describe('GPUs in each host.'),
  disk: mebibytes.optional().describe('Disk in each host. Without it, disk is no constraint.'),
  speed: z.number().min(0.001).default(1).describe('A task takes its run time divided by this.'),
  power: power.optional().describe('Without it, energy is not reported.'),
  pricePerHour: z.number().min(0).optional().describe('What one host costs for each hour that it is on.'),
});

export const datacenter = z.strictObject({
  name: z.string().min(1).default('main'),
  hosts: z
    .array(hostGroup)
    .default([])
    .describe('Groups of equal hosts. With none, there is as much capacity as is asked for.'),
});

export type Datacenter = z.output<typeof datacenter>;
export type HostGroup = z.output<typeof hostGroup>;
