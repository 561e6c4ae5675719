import * as z from 'zod';
import { LIMITS } from './limits.ts';
import { scalerBlock } from './policy.ts';
import { duration, mebibytes, millis, period, share } from './units.ts';

export const price = z.number().min(0);
export const speed = z.number().min(0.001).default(1).describe('A task takes its run time divided by this.');
export const qos = z
  .record(z.string(), z.number())
  .optional()
  .describe('What each offers in each quality-of-service dimension, for schedulers that match on it.');

const billing = z.strictObject({
  unit: period.prefault('1s').describe("A VM's time is rounded up to a multiple of this."),
  minimum: duration.prefault('0s').describe('The least time that a VM is charged for.'),
});

export const vmType = z.strictObject({
  cpu: millis.prefault(0).describe('Cores in each VM.'),
  memory: mebibytes.optional().describe('Memory in each VM. Without it, memory is no constraint.'),
  gpu: millis.optional().describe('GPUs in each VM.'),
  disk: mebibytes.optional().describe('Disk in each VM. Without it, disk is no constraint.'),
  pricePerHour: price.optional().describe('What one VM costs on demand, from its placement until it is gone.'),
  spotPricePerHour: price.optional().describe('What it costs in a pool with `spot`.'),
  billing: billing.optional().describe('How time is charged. By default, exactly.'),
});

const spot = z.strictObject({
  interruptEvery: period.describe('The mean time until a VM is taken back.'),
  notice: duration.prefault('2m').describe('For this long beforehand it takes no new work, and is being replaced.'),
});

const vmCount = z.int().min(0).max(LIMITS.hosts, `is past the limit of ${LIMITS.hosts} VMs`);

export const vmPool = z.strictObject({
  name: z.string().min(1).optional().describe('By default its type, or else "vms".'),
  type: z.string().min(1).optional().describe('A built-in type, or one of `vmTypes`. Keys given here override it.'),
  ...vmType.shape,
  speed: speed.describe("A task takes its run time divided by this, and by the speed of the VM's host."),
  qos,
  count: vmCount.default(1).describe('How many are running at time 0. Without a scaler, that stays.'),
  min: vmCount.optional().describe('The fewest that the scaler may leave. By default 1, or 0 if `count` is.'),
  max: vmCount.optional().describe('The most that the scaler may ask for. By default 1000, or `count` if more.'),
  startup: duration.prefault('2m').describe('How long a VM is pending, from being placed to taking work.'),
  shutdown: duration.prefault('0s').describe('How long a VM is terminating: empty, but holding its room and paid for.'),
  drain: duration
    .optional()
    .describe('How long tasks may go on running on a VM that is being removed. By default, until they end.'),
  spot: spot.optional().describe('Makes these spot VMs, which are interrupted at random and replaced.'),
  scaler: scalerBlock.prefault({ policy: 'static' }).describe('What sizes the pool.'),
});

export const migration = z.strictObject({
  below: share.default(0.3).describe('A host whose VMs hold less than this share of its cores is emptied.'),
  every: period.prefault('5m').describe('How often such a host is looked for.'),
  memoryPerSecond: mebibytes
    .refine((mib) => mib > 0, 'must be above 0')
    .prefault('1Gi')
    .describe("How fast a VM's memory is copied. Meanwhile the VM holds room on both hosts."),
});

export type VmPool = z.output<typeof vmPool>;
export type Migration = z.output<typeof migration>;

/** What one VM of a pool, or one host of a group, costs. */
export function hourlyPrice(
  group: Partial<Pick<VmPool, 'spot' | 'pricePerHour' | 'spotPricePerHour'>>,
): number | undefined {
  return group.spot ? group.spotPricePerHour : group.pricePerHour;
}

/** The policy that is shown each node and each waiting request, and not only totals. */
export const NODE_AWARE_SCALER = 'cluster-autoscaler';

function ec2(cpu: number, memoryGib: number, gpu: number, pricePerHour: number, spotPricePerHour: number) {
  return { cpu, memory: `${memoryGib}Gi`, gpu, pricePerHour, spotPricePerHour, billing: { minimum: '60s' } };
}

export const CATALOGUE_PRICES = 'Amazon EC2 prices for Linux in us-east-1, in US dollars of November 2023';

/** The spot price is that of the cheapest zone. */
export const CATALOGUE: Record<string, z.input<typeof vmType>> = {
  'm5.large': ec2(2, 8, 0, 0.096, 0.045),
  'm5.xlarge': ec2(4, 16, 0, 0.192, 0.0749),
  'm5.2xlarge': ec2(8, 32, 0, 0.384, 0.1622),
  'm5.4xlarge': ec2(16, 64, 0, 0.768, 0.3661),
  'm5.8xlarge': ec2(32, 128, 0, 1.536, 0.6841),
  'm5.24xlarge': ec2(96, 384, 0, 4.608, 2.0694),
  'c5.large': ec2(2, 4, 0, 0.085, 0.0499),
  'c5.xlarge': ec2(4, 8, 0, 0.17, 0.0861),
  'c5.2xlarge': ec2(8, 16, 0, 0.34, 0.1729),
  'c5.4xlarge': ec2(16, 32, 0, 0.68, 0.2244),
  'r5.large': ec2(2, 16, 0, 0.126, 0.0439),
  'r5.xlarge': ec2(4, 32, 0, 0.252, 0.0941),
  'r5.2xlarge': ec2(8, 64, 0, 0.504, 0.1991),
  'r5.4xlarge': ec2(16, 128, 0, 1.008, 0.3728),
  'g4dn.xlarge': ec2(4, 16, 1, 0.526, 0.1609),
  'g5.12xlarge': ec2(48, 192, 4, 5.672, 1.6049),
  'p3.2xlarge': ec2(8, 61, 1, 3.06, 1.1288),
  'p4d.24xlarge': ec2(96, 1152, 8, 32.7726, 8.1984),
};
