import { SECOND_MS } from '@cloudtick/kernel';
import { Links } from '../links.ts';
import { machineMemory } from '../normalised.ts';
import { ANY, FIGURE, hasShape, positionsOf } from '../shape.ts';
import { TaskList } from '../task-list.ts';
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

interface BatchTask {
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
      if (isUsable(row, reading)) list.add({ id: row.task, job: row.job, ...demandOf(row, machineMib) }, number);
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
    const jobs = new Map<string, (BatchTask & { task: string; number: number })[]>();
    await table.each(fields, (row, number) => {
      if (!isUsable(row, reading)) return;
      if (row.start <= 0) return skipped.add('started before the trace');
      if (!jobs.has(row.job)) jobs.set(row.job, []);
      jobs.get(row.job)?.push({ ...row, number });
    });

    const list = new TaskList(reading);
    const links = new Links();
    for (const [job, tasks] of jobs) {
      const first = list.count;
      const submitMs = tasks.reduce((least, { start }) => Math.min(least, start), Infinity) * SECOND_MS;
      for (const task of tasks) {
        const demand = demandOf(task, machineMib);
        list.add({ id: `${job}/${task.task}`, job, ...demand, submitMs, startMs: demand.submitMs }, task.number);
      }
      linkTasks(
        tasks.map(({ task }) => task),
        first,
        links,
        reading,
      );
    }
    notes.add("a job is submitted when its first task started, and each instance runs for its task's whole time");
    return { ...list.finish(), dependencies: links.dependencies() };
  },
};

/** `names` are those of one job's tasks, which have the rows from `first` on. */
function linkTasks(names: string[], first: number, links: Links, { mended }: Reading): void {
  const numbers = names.map((name) => (/^[a-z]\d+(_|$)/i.test(name) ? name.slice(1).split('_') : []));
  const rowOf = new Map(numbers.map(([own], at) => [own, first + at]));
  for (const [at, [own, ...parents]] of numbers.entries()) {
    if (names[at].length === CUT_NAME_LENGTH) {
      parents.pop();
      mended.add('name cut short, so its last parents are unknown');
    }
    for (const parent of new Set(parents)) {
      if (!/^\d+$/.test(parent) || parent === own) continue;
      const row = rowOf.get(parent);
      if (row === undefined) mended.add('link to a task that is absent or skipped dropped');
      else links.add(first + at, row);
    }
  }
}

function isUsable({ status, start, end, instances, cpu }: BatchTask, { skipped }: Reading): boolean {
  const reason =
    (status.toLowerCase() !== 'terminated' &&
      (STATUS.test(status) ? `status ${status.toLowerCase()}` : 'unknown status')) ||
    (!(instances >= 1 && cpu >= 0) && 'no CPU or instance count') ||
    (!(end >= start) && 'ends before it starts');
  if (reason) skipped.add(reason);
  return !reason;
}

function demandOf({ start, end, instances, cpu, memory }: BatchTask, machineMib: number) {
  // The trace marks a memory request that it could not record with a negative number.
  const memoryMib = Math.max(0, memory) * machineMib;
  return { submitMs: start * SECOND_MS, runtimeMs: (end - start) * SECOND_MS, instances, cores: cpu / 100, memoryMib };
}
