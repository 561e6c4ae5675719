import { InputError } from '@cloudtick/kernel';
import { type Datacenter, hasMachines, type ScenarioSource, workerGroups } from '@cloudtick/scenario';
import type { Workload } from '@cloudtick/workload';
import type { PreparedRun } from '../../prepare/prepare.ts';

const FLAG = '--load';
const USUAL_HOST_MILLIS = 32_000;
const RESOURCES = { cpu: 'cpuMillis', memory: 'memoryMib', gpu: 'gpuMillis', disk: 'diskMib' } as const;

/** For each resource: what the jobs hold on average while they arrive, and what the largest instance holds. */
type Demand = Record<keyof typeof RESOURCES, { mean: number; largest: number }>;

/** A datacenter as a scenario writes it, as far as its size goes. */
interface WrittenSite {
  hosts: { count: number; cpu: number }[];
  vms: { count: number; min?: number; max?: number }[];
}

/** The scenario with as many machines as its jobs keep busy for the share `load` of the time. */
export async function sizedFor(load: number, source: ScenarioSource, run: PreparedRun): Promise<ScenarioSource> {
  const demand = demandOf(run.jobs.workloads ?? []);
  const { datacenters } = run.setup.spec.scenario;
  const sites = (await run.describe()).scenario.datacenters as WrittenSite[];
  if (!datacenters.some(hasMachines)) {
    if (sites.length > 1) throw new InputError(FLAG, 'cannot tell how to divide hosts among several datacenters');
    return source.with('datacenters', [{ ...sites[0], hosts: [hostsFor(demand, load)] }], FLAG);
  }
  if (datacenters.some(({ vms }) => vms.some(({ scaler }) => scaler.policy !== 'static'))) {
    throw new InputError(FLAG, 'cannot size a VM pool that has a scaler');
  }
  const factor = loadOn(datacenters, demand) / load;
  const [{ hosts, vms }] = sites;
  const isOneMachine = sites.length === 1 && vms.length === 0 && hosts.length === 1 && hosts[0].count === 1;
  const resized = isOneMachine
    ? [{ ...sites[0], hosts: [{ ...hosts[0], cpu: wholeUnits(1000 * hosts[0].cpu * factor, demand.cpu.largest) }] }]
    : sites.map((site) => scaled(site, factor));
  return source.with('datacenters', resized, FLAG);
}

/** What the run's jobs ask of its scarcest resource, as a share of what there is. */
export function offeredLoad({ jobs, setup }: PreparedRun): number {
  return loadOn(setup.spec.scenario.datacenters, demandOf(jobs.workloads ?? []));
}

function demandOf(workloads: Workload[]): Demand {
  const tables = workloads.map(({ tasks }) => tasks).filter(({ count }) => count > 0);
  const spanMs =
    Math.max(...tables.map(({ submitMs, count }) => submitMs[count - 1])) -
    Math.min(...tables.map(({ submitMs }) => submitMs[0]));
  if (!(spanMs > 0)) {
    throw new InputError(FLAG, 'needs jobs that arrive over time', 'Give the scenario hosts in its place.');
  }
  const entries = Object.entries(RESOURCES).map(([resource, column]) => {
    const demand = { mean: 0, largest: 0 };
    for (const { count, runtimeMs, instances, [column]: amounts } of tables) {
      for (let row = 0; amounts && row < count; row++) {
        demand.mean += (amounts[row] * runtimeMs[row] * (instances?.[row] ?? 1)) / spanMs;
        demand.largest = Math.max(demand.largest, amounts[row]);
      }
    }
    return [resource, demand];
  });
  return Object.fromEntries(entries);
}

function loadOn(datacenters: Datacenter[], demand: Demand): number {
  const groups = datacenters.flatMap((site) => [...workerGroups(site)]);
  const loads = (Object.keys(RESOURCES) as (keyof Demand)[]).map((resource) => {
    const unstated = resource === 'gpu' ? 0 : Infinity;
    const supply = groups.reduce((sum, group) => sum + group.count * group.speed * (group[resource] ?? unstated), 0);
    return supply > 0 ? demand[resource].mean / supply : 0;
  });
  return Math.max(...loads);
}

function hostsFor({ cpu, gpu }: Demand, load: number) {
  const count = Math.max(1, Math.floor(cpu.mean / load / Math.max(USUAL_HOST_MILLIS, cpu.largest)));
  const each = ({ mean, largest }: Demand['cpu']) => wholeUnits(mean / load / count, largest);
  return { count, cpu: each(cpu), gpu: each(gpu) };
}

/** Cores or GPUs, and enough for the largest instance. */
function wholeUnits(millis: number, largestMillis: number): number {
  return Math.max(Math.round(millis / 1000), Math.ceil(largestMillis / 1000));
}

function scaled(site: WrittenSite, factor: number): WrittenSite {
  // Hosts that carry VMs are rounded up, so that every VM still has one.
  const roundHosts = site.vms.length > 0 ? Math.ceil : Math.round;
  return {
    ...site,
    hosts: site.hosts.map((group) => ({ ...group, count: Math.max(1, roundHosts(group.count * factor)) })),
    vms: site.vms.map(({ min, max, ...pool }) => ({ ...pool, count: Math.max(1, Math.round(pool.count * factor)) })),
  };
}
