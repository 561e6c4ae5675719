import { joinRows } from '@cloudtick/kernel';
import { InstanceStatus, type Instances, type Outcome, type Tasks } from '@cloudtick/protocol';
import { datacenterReports } from '@cloudtick/results';
import { nodeGroups } from '@cloudtick/scenario';
import { emptyTasks, type Workload } from '@cloudtick/workload';
import { GENERATED_ORIGIN_MS } from '@cloudtick/workload/generator';
import type { PreparedRun } from '../prepare/prepare.ts';
import { byResource, type Resource } from './instance-table.ts';
import { type Lineage, lineageOf } from './lineage.ts';

export const STATUS_NAMES = Object.values(InstanceStatus)
  .filter((name) => typeof name === 'string')
  .map((name) => name.toLowerCase());

const PER_UNIT = { cpu: 1000, memory: 1, gpu: 1000, disk: 1024 };

type Amounts = Partial<Record<Resource, number>>;

/** The VMs or the hosts of a run. */
export interface Fleet {
  /** For each entry of the log, the machine's number in its datacenter, or -1. */
  ids: Int32Array;
  /** By datacenter: what stands before a machine's number, counted from 1, in its name. */
  prefixes: string[];
  /** What each kind of machine has, in the units of the paper's table. NaN is for what the scenario leaves out. */
  sizes: Record<Resource, number>[];
  /** The position in `sizes` for an entry of the log that has such a machine. */
  sizeAt(entry: number): number;
}

/** The logs of a run's datacenters as one, with what is needed to read it. Nothing here is a string per row. */
export interface RunRows extends Lineage {
  /** In the order of logging. An entry's `task` counts over all datacenters. */
  log: Instances;
  /** The entries by datacenter, task and instance. Those of one instance keep their order in time. */
  order: Int32Array;
  shardOfTask: Int32Array;
  datacenters: string[];
  workload: Tasks;
  jobTypes: string[];
  taskTypes: string[];
  /** The Unix time that the times count from. */
  originMs: number;
  vms: Fleet;
  hosts: Fleet;
  /** The most that the datacenters had at once, where that is known. */
  capacity: Amounts;
}

/** The run must have been prepared with `instances`. */
export function runRows({ setup: { spec }, jobs }: PreparedRun, outcome: Outcome): RunRows {
  const { datacenters } = spec.scenario;
  const reports = datacenterReports(outcome, spec);
  const workloads = jobs.workloads ?? [];
  const workload = workloads.length > 0 ? joined(workloads.map(({ tasks }) => tasks)) : emptyTasks(0);
  const shardOfTask = new Int32Array(workload.count);
  const log = joinLogs(
    reports.map(({ instances }) => instances as Instances),
    workloads,
    shardOfTask,
  );
  const fleet = (
    kind: string,
    ids: Int32Array,
    groups: Amounts[][],
    groupAt: (entry: number, shard: number) => number,
  ): Fleet => {
    const firstSize = groups.map((_, shard) => groups.slice(0, shard).flat().length);
    return {
      ids,
      prefixes: datacenters.map(({ name }) => `${datacenters.length > 1 ? `${name}/` : ''}${kind}_`),
      sizes: groups.flat().map((group) => byResource((resource) => sizeOf(group, resource))),
      sizeAt(entry) {
        const shard = shardOfTask[log.task[entry]];
        return firstSize[shard] + groupAt(entry, shard);
      },
    };
  };
  const hostGroups = datacenters.map(({ hosts }) => hosts.flatMap(({ count }, group) => new Array(count).fill(group)));
  const peakOf = (resource: Resource) =>
    datacenters
      .flatMap(({ hosts, vms }, shard): (Amounts & { count: number })[] =>
        vms.length > 0 ? vms.map((pool, at) => ({ ...pool, count: reports[shard].pools[at].peakVms })) : hosts,
      )
      .reduce((sum, group) => sum + group.count * sizeOf(group, resource), 0) || undefined;
  return {
    ...lineageOf(workloads),
    log,
    order: orderOf(log, workload),
    shardOfTask,
    datacenters: datacenters.map(({ name }) => name),
    workload,
    jobTypes: jobs.jobTypes,
    taskTypes: workloads[0]?.taskTypes ?? [],
    originMs: (workloads[0] as { originMs?: number } | undefined)?.originMs || GENERATED_ORIGIN_MS,
    vms: fleet('vm', log.vm, datacenters.map(nodeGroups), (entry) => log.group[entry]),
    hosts: fleet(
      'host',
      log.host,
      datacenters.map(({ hosts }) => hosts),
      (entry, shard) => hostGroups[shard][log.host[entry]],
    ),
    capacity: byResource(peakOf),
  };
}

/** Thousandths of a GB, rounded down so that what fitted in MiB still fits. */
export function diskThousandths(diskMib: number): number {
  return ((1000 * diskMib) / PER_UNIT.disk) | 0;
}

function sizeOf(group: Amounts, resource: Resource): number {
  return (group[resource] ?? (resource === 'gpu' ? 0 : Number.NaN)) / PER_UNIT[resource];
}

function joined<T extends Tasks | Instances>(tables: T[]): T {
  return tables.length > 1 ? joinRows(tables) : tables[0];
}

function joinLogs(logs: Instances[], workloads: Workload[], shardOfTask: Int32Array): Instances {
  const padded = (log: Instances, column: 'energyKwh' | 'cost') =>
    log[column] ?? (logs.some((each) => each[column]) ? new Float64Array(log.count) : undefined);
  let firstTask = 0;
  return joined(
    logs.map((log, shard) => {
      const task = firstTask === 0 ? log.task : log.task.map((row) => firstTask + row);
      shardOfTask.fill(shard, firstTask);
      firstTask += workloads[shard]?.tasks.count ?? 0;
      return { ...log, task, energyKwh: padded(log, 'energyKwh'), cost: padded(log, 'cost') };
    }),
  );
}

/** Sorts by counting, as each instance has few entries. */
function orderOf({ count, task, instance }: Instances, { count: tasks, instances }: Tasks): Int32Array {
  const firstSlot = new Int32Array(tasks + 1);
  for (let row = 0; row < tasks; row++) firstSlot[row + 1] = firstSlot[row] + (instances ? instances[row] : 1);
  const next = new Int32Array(firstSlot[tasks] + 1);
  for (let entry = 0; entry < count; entry++) next[firstSlot[task[entry]] + instance[entry] + 1]++;
  for (let slot = 1; slot < next.length; slot++) next[slot] += next[slot - 1];
  const order = new Int32Array(count);
  for (let entry = 0; entry < count; entry++) order[next[firstSlot[task[entry]] + instance[entry]]++] = entry;
  return order;
}
