import * as z from 'zod';
import { LIMITS } from './limits.ts';
import { seriesSource } from './reading.ts';
import { duration, mebibytes, millis, period } from './units.ts';
import { migration, price, qos, speed, vmPool, vmType } from './vms.ts';

const watts = z.number().min(0);

const power = z
  .strictObject({
    idleWatts: watts.optional().describe('Drawn by a host that is on and does nothing.'),
    maxWatts: watts.optional().describe('Drawn with every core busy. In between, power is linear in CPU use.'),
    watts: z
      .array(watts)
      .min(2)
      .max(101)
      .optional()
      .describe("In place of those, watts at evenly spaced loads from idle to full, such as SPECpower's eleven."),
  })
  .refine(
    ({ idleWatts, maxWatts, watts }) => [idleWatts, maxWatts].every((end) => (end === undefined) === !!watts),
    'needs either "idleWatts" and "maxWatts", or "watts"',
  )
  .refine(({ idleWatts = 0, maxWatts = Infinity }) => maxWatts >= idleWatts, 'maxWatts must not be below idleWatts');

const powerOff = z.strictObject({
  after: duration.prefault('5m').describe('How long a host stays on with nothing on it.'),
  startup: duration.prefault('2m').describe('How long work that is placed on a host that is off waits for it.'),
});

const failures = z.strictObject({
  every: period.describe('The mean time that one host works before it fails.'),
  repair: period.prefault('1h').describe('The mean time that it then stays down.'),
});

const hostGroup = z.strictObject({
  name: z.string().min(1).optional().describe('What scheduling policies call the group.'),
  count: z
    .int()
    .min(1)
    .max(LIMITS.hosts, `is past the limit of ${LIMITS.hosts} hosts`)
    .default(1)
    .describe('How many such hosts there are.'),
  cpu: millis.describe('Cores in each host.'),
  memory: mebibytes.optional().describe('Memory in each host. Without it, memory is no constraint.'),
  gpu: millis.prefault(0).describe('GPUs in each host.'),
  disk: mebibytes.optional().describe('Disk in each host. Without it, disk is no constraint.'),
  speed,
  qos,
  power: power.optional().describe('Without it, energy is not reported.'),
  pricePerHour: price.optional().describe('What one host costs for each hour that it is on.'),
  powerOff: powerOff.optional().describe('Turns hosts off while they are empty. Without it, they stay on.'),
  failures: failures.optional().describe('Has hosts fail and be repaired at random.'),
});

const carbon = z
  .strictObject({
    gramsPerKwh: z.number().min(0).optional().describe('A constant intensity, in place of a series of them.'),
    ...seriesSource.shape,
  })
  .refine(
    ({ gramsPerKwh, series, prometheus }) => (gramsPerKwh === undefined) !== ((series ?? prometheus) === undefined),
    'needs either "gramsPerKwh" or "series"',
  );

export const datacenter = z.strictObject({
  name: z.string().min(1).default('main').describe('What results and services call it.'),
  preset: z.enum(['cloudygui']).optional().describe("The CloudyGUI paper's pool, in place of `hosts` and `vms`."),
  hosts: z
    .array(hostGroup)
    .default([])
    .describe('Groups of equal hosts. With none, there is as much capacity as is asked for.'),
  vms: z
    .array(vmPool)
    .max(1000)
    .default([])
    .describe('Pools of equal VMs. With any, all work runs in VMs, and they on the hosts or else in a cloud.'),
  vmTypes: z.record(z.string(), vmType).optional().describe('Types of your own, by name, for pools to use.'),
  vmPlacement: z.string().optional().describe("Which host a VM goes to. By default, the scheduler's `placement`."),
  migration: migration.optional().describe('Moves VMs off lightly used hosts, so that those can be turned off.'),
  carbon: carbon.optional().describe('Grams of CO2 for each kWh. Without it, carbon is not reported.'),
});

export type Datacenter = z.output<typeof datacenter>;
export type HostGroup = z.output<typeof hostGroup>;

/** Whether work needs placing there, and so a scheduler. */
export function hasMachines({ hosts, vms }: Datacenter): boolean {
  return hosts.length + vms.length > 0;
}

/** What a node's `group` indexes. */
export function nodeGroups({ hosts, vms }: Datacenter) {
  return [...hosts, ...vms];
}

/** The groups whose nodes run tasks and replicas, each with the most nodes that it can have. */
export function workerGroups({ hosts, vms }: Datacenter) {
  return vms.length > 0 ? vms.map((pool) => ({ ...pool, count: pool.max ?? pool.count })) : hosts;
}

/** Watts at evenly spaced loads from idle to full. */
export function powerCurve({ power }: HostGroup): number[] {
  return power?.watts ?? [power?.idleWatts ?? 0, power?.maxWatts ?? 0];
}

/** The key of a datacenter's carbon intensity among a run's series. */
export function carbonKey(shard: number): string {
  return `carbon/${shard}`;
}
