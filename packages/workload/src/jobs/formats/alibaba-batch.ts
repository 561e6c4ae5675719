import { InputError, SECOND_MS, sortedRows } from '@cloudtick/kernel';
import { quoted } from '../../data-file.ts';
import { Names } from '../../names.ts';
import { Links } from '../links.ts';
import { machineMemory } from '../normalised.ts';
import { ANY, FIGURE, hasShape, positionsOf } from '../shape.ts';
import { TaskList, type TaskRecord } from '../task-list.ts';
import type { Reading, TraceFormat } from '../trace-format.ts';

const STATUS = /^(terminated|running|waiting|failed|cancelled|ready|interrupted)$/i;
const COLUMNS_2017 = [
  'create_timestamp',
  'modify_timestamp',
  'job_id',
  'task_id',
  'instance_num',
  'status',
  'plan_cpu',
  'plan_mem',
] as const;
const COLUMNS_2018 = [
  'task_name',
  'instance_num',
  'job_name',
  'task_type',
  'status',
  'start_time',
  'end_time',
  'plan_cpu',
  'plan_mem',
] as const;
/** Some copies of the trace cut task names here. */
const CUT_NAME_LENGTH = 50;
const ABSENT = -1;

interface BatchTask {
  job: string;
  status: string;
  start: number;
  end: number;
  instances: number;
  cpu: number;
  memory: number;
}

/** Alibaba's cluster-trace-v2017 batch_task.csv. */
export const alibaba2017: TraceFormat = {
  name: 'alibaba2017',
  units: 'seconds; CPU in hundredths of a core; memory as a share of a machine',
  recognises: ({ table }) =>
    table.has(...COLUMNS_2017) || hasShape(table, [FIGURE, FIGURE, FIGURE, FIGURE, FIGURE, STATUS, FIGURE, FIGURE]),

  async read(reading) {
    const { table } = reading;
    const at = positionsOf(table, COLUMNS_2017, 'alibaba2017');
    const list = new TaskList(reading);
    const machineMib = machineMemory(reading);
    const fields = {
      start: table.number(at.create_timestamp),
      end: table.number(at.modify_timestamp),
      job: table.text(at.job_id),
      task: table.text(at.task_id),
      instances: table.number(at.instance_num),
      status: table.text(at.status),
      cpu: table.number(at.plan_cpu),
      memory: table.number(at.plan_mem),
    };
    await table.each(fields, (row, number) => {
      if (isUsable(row, number, reading)) list.add(recordOf(row, row.task, machineMib), number);
    });
    return list.finish();
  },
};

/** Alibaba's cluster-trace-v2018 batch_task.csv, where `R5_2_3` is task 5 of its job and waits for tasks 2 and 3. */
export const alibaba2018: TraceFormat = {
  name: 'alibaba2018',
  units: 'seconds; CPU in hundredths of a core; memory in percent of a machine',
  recognises: ({ table }) =>
    table.has(...COLUMNS_2018) ||
    hasShape(table, [/^[a-z]/i, FIGURE, ANY, FIGURE, STATUS, FIGURE, FIGURE, FIGURE, FIGURE]),

  async read(reading) {
    const { table, skipped, notes } = reading;
    const at = positionsOf(table, COLUMNS_2018, 'alibaba2018');
    const machineMib = machineMemory(reading) / 100;
    const fields = {
      start: table.number(at.start_time),
      end: table.number(at.end_time),
      job: table.text(at.job_name),
      task: table.text(at.task_name),
      instances: table.number(at.instance_num),
      status: table.text(at.status),
      cpu: table.number(at.plan_cpu),
      memory: table.number(at.plan_mem),
    };
    const list = new TaskList(reading);
    // The whole trace has 14 million tasks but far fewer names.
    const names = new Names();
    const nameOfRow: number[] = [];
    await table.each(fields, (row, number) => {
      if (!isUsable(row, number, reading)) return;
      if (row.start <= 0) return skipped.add('started before the trace');
      list.add(recordOf(row, `${row.job}/${row.task}`, machineMib), number);
      nameOfRow.push(names.numberOf(row.task));
    });

    const draft = list.finish();
    const { count, submitMs, job = new Int32Array(0) } = draft.tasks;
    const links = new Links(list.placeOf);
    const linkTasks = linker(names.list(), nameOfRow, links, reading);
    const waitMs = new Float64Array(count);
    const byJob = sortedRows(job);
    for (let first = 0, end = 0; first < count; first = end) {
      let firstStartMs = Infinity;
      for (; end < count && job[byJob[end]] === job[byJob[first]]; end++)
        firstStartMs = Math.min(firstStartMs, submitMs[byJob[end]]);
      const rows = byJob.subarray(first, end);
      for (const row of rows) {
        waitMs[row] = submitMs[row] - firstStartMs;
        submitMs[row] = firstStartMs;
      }
      linkTasks(rows);
    }
    notes.add("a job is submitted when its first task started, and each instance runs for its task's whole time");
    return { ...draft, waitMs, dependencies: links.dependencies() };
  },
};

/** Returns a function that links the rows of one job. Each distinct name is taken apart only once. */
function linker(names: string[], nameOfRow: number[], links: Links, { mended }: Reading): (rows: Int32Array) => void {
  const labels = new Names();
  const parsed = names.map((name) => {
    const [own = '', ...parents] = /^[a-z]\d+(_|$)/i.test(name) ? name.slice(1).split('_') : [];
    const isCut = name.length === CUT_NAME_LENGTH;
    if (isCut) parents.pop();
    const others = [...new Set(parents)].filter((parent) => /^\d+$/.test(parent) && parent !== own);
    return { own: labels.numberOf(own), parents: others.map((parent) => labels.numberOf(parent)), isCut };
  });
  const rowOf = new Int32Array(labels.list().length).fill(ABSENT);
  return (rows) => {
    for (const row of rows) rowOf[parsed[nameOfRow[row]].own] = row;
    for (const row of rows) {
      const { parents, isCut } = parsed[nameOfRow[row]];
      if (isCut) mended.add('name cut short, so its last parents are unknown');
      for (const parent of parents) {
        if (rowOf[parent] === ABSENT) mended.add('link to a task that is absent or skipped dropped');
        else links.add(row, rowOf[parent]);
      }
    }
    for (const row of rows) rowOf[parsed[nameOfRow[row]].own] = ABSENT;
  };
}

function isUsable(
  { status, start, end, instances, cpu }: BatchTask,
  number: number,
  { skipped, table }: Reading,
): boolean {
  const isTerminated = status === 'Terminated' || status.toLowerCase() === 'terminated';
  if (!isTerminated && !STATUS.test(status))
    throw new InputError(table.place(number), `${quoted(status)} is not a status of this trace`);
  const reason =
    (!isTerminated && `status ${status.toLowerCase()}`) ||
    (!(instances >= 1 && cpu >= 0) && 'no CPU or instance count') ||
    (!(end >= start) && 'ends before it starts');
  if (reason) skipped.add(reason);
  return !reason;
}

function recordOf({ job, start, end, instances, cpu, memory }: BatchTask, id: string, machineMib: number): TaskRecord {
  // The trace marks a memory request that it could not record with a negative number.
  const memoryMib = Math.max(0, memory) * machineMib;
  return {
    id,
    job,
    submitMs: start * SECOND_MS,
    runtimeMs: (end - start) * SECOND_MS,
    instances,
    cores: cpu / 100,
    memoryMib,
  };
}
