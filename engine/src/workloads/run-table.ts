import { pickRows } from '@cloudtick/kernel';
import { DEFAULT_TAGS, type Instances, type Outcome } from '@cloudtick/protocol';
import type { Cell } from '@cloudtick/workload';
import type { PreparedRun } from '../prepare/prepare.ts';
import {
  byResource,
  type InstanceTable,
  type Labelled,
  type LinkedColumn,
  type MachineColumn,
} from './instance-table.ts';
import { type Family, namesOf } from './lineage.ts';
import { diskThousandths, type Fleet, type RunRows, runRows, STATUS_NAMES } from './run-rows.ts';

const COLUMNS = {
  cpu: { asked: 'cpuMillis', used: 'usedCpuMillis', inUnits: (millis: number) => millis / 1000 },
  memory: { asked: 'memoryMib', used: 'usedMemoryMib', inUnits: (mib: number) => mib },
  gpu: { asked: 'gpuMillis', used: 'usedGpuMillis', inUnits: (millis: number) => millis / 1000 },
  disk: { asked: 'diskMib', used: 'usedDiskMib', inUnits: (mib: number) => diskThousandths(mib) / 1000 },
} as const;

/** The table of a run, with the log that it is a view of. A row's `task` there counts over all datacenters. */
export interface RunTable extends InstanceTable {
  log: Instances;
  datacenter: Labelled;
}

/** The rows are by datacenter, task and instance. The run must have been prepared with `instances`. */
export function runTable(run: PreparedRun, outcome: Outcome): RunTable {
  return tableOfRows(runRows(run, outcome));
}

export function tableOfRows(rows: RunRows): RunTable {
  const { workload, jobTypes, taskTypes, jobOfTask, shardOfTask } = rows;
  const log = pickRows(rows.log, rows.order);
  const ofTask = (column: Int32Array | undefined, absent: number): Cell =>
    column ? (row) => column[log.task[row]] : () => absent;
  const instances = new Int32Array(log.count);
  for (let row = 1; row < log.count; row++) {
    const isSame = log.task[row] === log.task[row - 1] && log.instance[row] === log.instance[row - 1];
    instances[row] = isSame ? instances[row - 1] : row;
  }
  return {
    count: log.count,
    originMs: rows.originMs,
    log,
    datacenter: { labels: rows.datacenters, code: ofTask(shardOfTask, 0) },
    job: linkedColumn(rows.jobs, ofTask(jobOfTask, -1)),
    task: linkedColumn(rows.tasks, (row) => log.task[row]),
    instance: (row) => instances[row],
    jobType: { labels: jobTypes, code: ofTask(jobTypes.length > 0 ? workload.jobType : undefined, -1) },
    taskType: { labels: taskTypes, code: ofTask(workload.taskType, -1) },
    status: { labels: STATUS_NAMES, code: (row) => log.status[row] },
    priority: ofTask(workload.priority, DEFAULT_TAGS.priority),
    submitMs: (row) => log.submitMs[row],
    startMs: (row) => log.startMs[row],
    endMs: (row) => log.endMs[row],
    required: byResource((resource) => {
      const { asked, inUnits } = COLUMNS[resource];
      const amounts = workload[asked];
      return amounts ? (row) => inUnits(amounts[log.task[row]]) : () => 0;
    }),
    used: byResource((resource) => {
      const { used, inUnits } = COLUMNS[resource];
      const amounts = log[used];
      return (row) => inUnits(amounts[row]);
    }),
    vm: machineColumn(rows, rows.vms),
    host: machineColumn(rows, rows.hosts),
    capacity: rows.capacity,
  };
}

function linkedColumn(family: Family, code: Cell): LinkedColumn {
  const { count, first, parent } = family;
  const parents: LinkedColumn['parents'] = new Array(count);
  for (let member = 0; member < count; member++) {
    if (first[member] === first[member + 1]) continue;
    const list = [];
    for (let edge = first[member]; edge < first[member + 1]; edge++) list.push(parent[edge]);
    parents[member] = list;
  }
  return { labels: namesOf(family), code, parents };
}

function machineColumn({ log, order, shardOfTask }: RunRows, { ids, prefixes, sizes, sizeAt }: Fleet): MachineColumn {
  const codeOf = new Map<number, number>();
  const labels: string[] = [];
  const sizeOfCode: Fleet['sizes'] = [];
  const codes = order.map((entry) => {
    if (ids[entry] < 0) return -1;
    const shard = shardOfTask[log.task[entry]];
    const key = ids[entry] * prefixes.length + shard;
    const known = codeOf.get(key);
    if (known !== undefined) return known;
    codeOf.set(key, labels.length);
    sizeOfCode.push(sizes[sizeAt(entry)]);
    return labels.push(`${prefixes[shard]}${ids[entry] + 1}`) - 1;
  });
  const capacity = byResource((resource): Cell => {
    const amounts = Float64Array.from(sizeOfCode, (size) => size[resource]);
    return (row) => (codes[row] < 0 ? Number.NaN : amounts[codes[row]]);
  });
  return { labels, code: (row) => codes[row], capacity };
}
