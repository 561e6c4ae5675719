import { joinRows, pickRows } from '@cloudtick/kernel';
import { DEFAULT_TAGS, InstanceStatus, type Instances, type Outcome, type Tasks } from '@cloudtick/protocol';
import { datacenterReports } from '@cloudtick/results';
import { nodeGroups } from '@cloudtick/scenario';
import type { Cell, Workload } from '@cloudtick/workload';
import { GENERATED_ORIGIN_MS } from '@cloudtick/workload/generator';
import type { PreparedRun } from '../prepare/prepare.ts';
import { byResource, type InstanceTable, type Labelled, type MachineColumn, type Resource } from './instance-table.ts';

const STATUS_NAMES = Object.values(InstanceStatus)
  .filter((name) => typeof name === 'string')
  .map((name) => name.toLowerCase());

const COLUMNS = {
  cpu: { asked: 'cpuMillis', used: 'usedCpuMillis', perUnit: 1000 },
  memory: { asked: 'memoryMib', used: 'usedMemoryMib', perUnit: 1 },
  gpu: { asked: 'gpuMillis', used: 'usedGpuMillis', perUnit: 1000 },
  disk: { asked: 'diskMib', used: 'usedDiskMib', perUnit: 1024 },
} as const;

type Sizes = Partial<Record<Resource, number>>;

/** `size` is the same for machines of one group. */
type SizedColumn = MachineColumn & { size: Cell };

/** The table of a run, with the log that it is a view of. A row's `task` there counts over all datacenters. */
export interface RunTable extends InstanceTable {
  log: Instances;
  datacenter: Labelled;
  vm: SizedColumn;
  host: SizedColumn;
}

/** The rows are by datacenter, task and instance. The run must have been prepared with `instances`. */
export function runTable({ setup: { spec }, jobs }: PreparedRun, outcome: Outcome): RunTable {
  const { datacenters } = spec.scenario;
  const reports = datacenterReports(outcome, spec);
  const workloads = jobs.workloads ?? [];
  const tasks = joined(workloads.map((workload) => workload.tasks));
  const { log, shardOf } = joinLogs(
    reports.map(({ instances }) => instances as Instances),
    workloads,
  );
  const ofTask = (column: Int32Array | undefined, absent: number): Cell =>
    column ? (row) => column[log.task[row]] : () => absent;
  const instances = new Int32Array(log.count);
  for (let row = 1; row < log.count; row++) {
    const isSame = log.task[row] === log.task[row - 1] && log.instance[row] === log.instance[row - 1];
    instances[row] = isSame ? instances[row - 1] : row;
  }
  const { job, task } = jobsAndTasks(workloads, log);
  const groups = datacenters.map(nodeGroups);
  const hostGroups = datacenters.map(({ hosts }) => hosts.flatMap((group) => new Array(group.count).fill(group)));
  const prefixOf = (row: number) => (datacenters.length > 1 ? `${datacenters[shardOf[row]].name}/` : '');
  const machines = (kind: string, ids: Int32Array, groupOf: (row: number) => Sizes) =>
    machineColumn(log.count, (row) => (ids[row] < 0 ? -1 : ids[row] * datacenters.length + shardOf[row]), {
      nameOf: (row) => `${prefixOf(row)}${kind}_${ids[row] + 1}`,
      groupOf,
    });
  const peakOf = (resource: Resource) =>
    datacenters
      .flatMap(({ hosts, vms }, shard): (Sizes & { count: number })[] =>
        vms.length > 0 ? vms.map((pool, at) => ({ ...pool, count: reports[shard].pools[at].peakVms })) : hosts,
      )
      .reduce((sum, group) => sum + group.count * inUnits(resource, sizeOf(group, resource)), 0) || undefined;
  return {
    count: log.count,
    originMs: (workloads[0] as { originMs?: number } | undefined)?.originMs || GENERATED_ORIGIN_MS,
    log,
    datacenter: { labels: datacenters.map(({ name }) => name), code: (row) => shardOf[row] },
    job,
    task,
    instance: (row) => instances[row],
    jobType: { labels: jobs.jobTypes, code: ofTask(jobs.jobTypes.length > 0 ? tasks?.jobType : undefined, -1) },
    taskType: { labels: workloads[0]?.taskTypes ?? [], code: ofTask(tasks?.taskType, -1) },
    status: { labels: STATUS_NAMES, code: (row) => log.status[row] },
    priority: ofTask(tasks?.priority, DEFAULT_TAGS.priority),
    submitMs: (row) => log.submitMs[row],
    startMs: (row) => log.startMs[row],
    endMs: (row) => log.endMs[row],
    required: byResource((resource) => {
      const asked = tasks?.[COLUMNS[resource].asked];
      const { perUnit } = COLUMNS[resource];
      return asked ? (row) => toThousandths(asked[log.task[row]], perUnit) : () => 0;
    }),
    used: byResource((resource) => {
      const used = log[COLUMNS[resource].used];
      const { perUnit } = COLUMNS[resource];
      return (row) => toThousandths(used[row], perUnit);
    }),
    vm: machines('vm', log.vm, (row) => groups[shardOf[row]][log.group[row]]),
    host: machines('host', log.host, (row) => hostGroups[shardOf[row]][log.host[row]]),
    capacity: byResource(peakOf),
  };
}

/** Rounded down, so that what fitted in MiB still fits in GB. */
function toThousandths(amount: number, perUnit: number): number {
  return Math.floor((1000 * amount) / perUnit) / 1000;
}

function inUnits(resource: Resource, amount: number): number {
  return amount / COLUMNS[resource].perUnit;
}

function sizeOf(group: Sizes, resource: Resource): number {
  return group[resource] ?? (resource === 'gpu' ? 0 : Number.NaN);
}

function joined<T extends Tasks | Instances>(tables: T[]): T | undefined {
  return tables.length > 1 ? joinRows(tables) : tables[0];
}

/** Sorts by counting, as each task has few rows. Rows of one instance keep their order in time. */
function joinLogs(logs: Instances[], workloads: Workload[]): { log: Instances; shardOf: Int32Array } {
  const keys = new Int32Array(logs.reduce((sum, { count }) => sum + count, 0));
  const tasks = new Int32Array(keys.length);
  const shardOf = new Int32Array(keys.length);
  let [row, firstTask, slots] = [0, 0, 0];
  for (const [shard, { tasks: table }] of workloads.entries()) {
    const firstSlot = new Int32Array(table.count);
    for (let task = 0; task < table.count; task++) {
      firstSlot[task] = slots;
      slots += table.instances?.[task] ?? 1;
    }
    const { count, task, instance } = logs[shard];
    shardOf.fill(shard, row, row + count);
    for (let at = 0; at < count; at++, row++) {
      keys[row] = firstSlot[task[at]] + instance[at];
      tasks[row] = firstTask + task[at];
    }
    firstTask += table.count;
  }
  const next = new Int32Array(slots + 1);
  for (const key of keys) next[key + 1]++;
  for (let slot = 0; slot < slots; slot++) next[slot + 1] += next[slot];
  const order = new Int32Array(keys.length);
  for (let at = 0; at < keys.length; at++) order[next[keys[at]]++] = at;
  const filled = logs.map((log) => ({ ...log, energyKwh: padded(log, 'energyKwh'), cost: padded(log, 'cost') }));
  return { log: pickRows({ ...(joined(filled) as Instances), task: tasks }, order), shardOf };

  function padded(log: Instances, column: 'energyKwh' | 'cost'): Float64Array | undefined {
    return log[column] ?? (logs.some((each) => each[column]) ? new Float64Array(log.count) : undefined);
  }
}

/** Tasks keep the names that their trace gave them. A job of one such task is called after it. */
function jobsAndTasks(workloads: Workload[], log: Instances): Pick<InstanceTable, 'job' | 'task'> {
  const job = { labels: [] as string[], parents: [] as number[][] };
  const task = { labels: [] as string[], parents: [] as number[][] };
  const jobOf: number[] = [];
  const tasksSeen: number[] = [];
  for (const { tasks, ids, dependencies } of workloads) {
    const first = jobOf.length;
    const codes = new Map<number, number>();
    for (let row = 0; row < tasks.count; row++) {
      const number = tasks.job?.[row] ?? first + row;
      let code = codes.get(number);
      if (code === undefined) {
        code = job.labels.push(ids && !tasks.job ? String(ids[row]) : `job_${number + 1}`) - 1;
        if (tasks.job) codes.set(number, code);
        tasksSeen.push(0);
      }
      jobOf.push(code);
      task.labels.push(ids ? String(ids[row]) : `${job.labels[code]}_task_${++tasksSeen[code]}`);
    }
    job.parents.length = job.labels.length;
    task.parents.length = task.labels.length;
    for (let edge = 0; dependencies && edge < dependencies.count; edge++) {
      const child = first + dependencies.child[edge];
      const parent = first + dependencies.parent[edge];
      // Only in a generated workload does a link between jobs hold for all their tasks.
      if (jobOf[child] === jobOf[parent] || (tasks.job && !tasks.lagMs)) addParent(task.parents, child, parent);
      else addParent(job.parents, jobOf[child], jobOf[parent]);
    }
  }
  return { job: { ...job, code: (row) => jobOf[log.task[row]] }, task: { ...task, code: (row) => log.task[row] } };
}

function addParent(parents: number[][], child: number, parent: number): void {
  if (parents[child] === undefined) parents[child] = [parent];
  else if (!parents[child].includes(parent)) parents[child].push(parent);
}

function machineColumn(
  count: number,
  keyOf: Cell,
  { nameOf, groupOf }: { nameOf(row: number): string; groupOf(row: number): Sizes },
): SizedColumn {
  const codeOf = new Map([[-1, -1]]);
  const labels: string[] = [];
  const groups = new Map<Sizes, number>();
  const sizeOfCode: number[] = [];
  const codes = new Int32Array(count).map((_, row) => {
    const known = codeOf.get(keyOf(row));
    if (known !== undefined) return known;
    codeOf.set(keyOf(row), labels.length);
    if (!groups.has(groupOf(row))) groups.set(groupOf(row), groups.size);
    sizeOfCode.push(groups.get(groupOf(row)) as number);
    return labels.push(nameOf(row)) - 1;
  });
  const size = (row: number) => (codes[row] < 0 ? -1 : sizeOfCode[codes[row]]);
  const capacity = byResource((resource): Cell => {
    const amounts = Array.from(groups.keys(), (group) => inUnits(resource, sizeOf(group, resource)));
    return (row) => (codes[row] < 0 ? Number.NaN : amounts[size(row)]);
  });
  return { labels, code: (row) => codes[row], size, capacity };
}
