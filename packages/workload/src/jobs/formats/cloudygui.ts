import { InputError } from '@cloudtick/kernel';
import type { Row } from '../../tables/index.ts';
import type { Table } from '../../tables/table.ts';
import { idsIn, Links } from '../links.ts';
import { TaskList } from '../task-list.ts';
import type { Reading, TraceFormat } from '../trace-format.ts';

function fieldsOf(table: Table) {
  return {
    job: table.text('job_id'),
    task: table.text('task_id'),
    instance: table.text('instance_id'),
    status: table.text('instance_status'),
    jobType: table.text('job_type'),
    taskType: table.text('task_type'),
    priority: table.number('priority'),
    parents: table.text('dependencies'),
    taskParents: table.text('task_dependencies'),
    submitMs: table.time('submit_time'),
    startMs: table.time('instance_start_time', 'start_time'),
    endMs: table.time('instance_end_time', 'end_time'),
    cores: table.number('cpu_required'),
    memoryMib: table.number('memory_required_mb'),
    gpus: table.number('gpu_required'),
    diskGib: table.number('disk_required_gb'),
  };
}

type Instance = Row<ReturnType<typeof fieldsOf>> & { number: number };
/** A job's instances, by task and instance id. */
type Job = Map<string, Instance>;

/** CloudyGUI's flat export, and ours: a row for each attempt to run an instance. */
export const cloudyGui: TraceFormat = {
  name: 'cloudygui',
  units: 'dates, cores, MB of memory and GB of disk',
  recognises: ({ table }) => table.has('job_id', 'task_id', 'instance_id'),

  async read(reading) {
    const { table, skipped, notes } = reading;
    table.require(['job_id', 'task_id', 'instance_id', 'cpu_required']);
    if (!table.has('start_time', 'end_time')) table.require(['instance_start_time', 'instance_end_time']);
    if (!table.has('submit_time')) notes.add('a job is submitted when its first instance started');
    const jobs = new Map<string, Job>();
    await table.each(fieldsOf(table), (row, number) => {
      if (Number.isNaN(row.startMs)) return skipped.add('never started');
      if (Number.isNaN(row.endMs)) return skipped.add('never ended');
      if (row.endMs < row.startMs) return skipped.add('ends before it starts');
      const job: Job = jobs.get(row.job) ?? new Map();
      const key = `${row.task}\n${row.instance}`;
      const other = job.get(key);
      if (other && row.instance === '') {
        const problem = 'has no instance id, so it could be another instance of its task or another attempt';
        throw new InputError(table.place(number), problem, 'Give each instance of a task an id of its own.');
      }
      // An instance that was moved goes on in its next row, with the progress that it had made.
      const ranMs = other?.status === 'moved' ? other.endMs - other.startMs : 0;
      if (other && other.status !== 'moved') skipped.add('earlier attempt');
      if (!other || other.startMs <= row.startMs)
        jobs.set(row.job, job.set(key, { ...row, startMs: row.startMs - ranMs, number }));
    });
    const list = new TaskList(reading);
    const placed = new Map(Array.from(jobs, ([id, job]) => [id, addJob([...job.values()], list, table)]));
    return { ...list.finish(), dependencies: link(placed, new Links(list.placeOf), reading).dependencies() };
  },
};

interface PlacedTask extends Instance {
  row: number;
}

/** Instances of a task that are alike share a row. */
function addJob(instances: Instance[], list: TaskList, table: Table): PlacedTask[] {
  const firstMs = instances.reduce((least, { startMs }) => Math.min(least, startMs), Infinity);
  const alike = new Map<string, { instance: Instance; count: number }>();
  for (const instance of instances) {
    const { task, startMs, endMs, cores, memoryMib, gpus, diskGib } = instance;
    const key = `${task}\n${endMs - startMs} ${cores} ${memoryMib} ${gpus} ${diskGib}`;
    const group = alike.get(key) ?? { instance, count: 0 };
    group.count++;
    alike.set(key, group);
  }
  return Array.from(alike.values(), ({ instance, count }) => {
    const { job, task, startMs, endMs, cores, memoryMib, gpus, priority } = instance;
    const record = {
      id: task,
      job,
      submitMs: Number.isNaN(instance.submitMs) ? firstMs : instance.submitMs,
      startMs,
      runtimeMs: endMs - startMs,
      instances: count,
      cores,
      memoryMib,
      gpus,
      diskMib: 1024 * instance.diskGib,
      priority,
      jobType: table.has('job_type') ? instance.jobType : undefined,
      taskType: table.has('task_type') ? instance.taskType : undefined,
    };
    return { ...instance, row: list.add(record, instance.number) };
  });
}

/** A job waits for every task of its parent jobs. Its tasks that wait for others in it need no such link of their own. */
function link(jobs: Map<string, PlacedTask[]>, links: Links, { mended }: Reading): Links {
  for (const tasks of jobs.values()) {
    const parentJobs = idsIn(tasks[0].parents).map((id) => jobs.get(id));
    mended.add('link to a job that is absent or skipped dropped', parentJobs.filter((job) => !job).length);
    const outside = parentJobs.flatMap((job) => job ?? []);
    const byId = new Map<string, PlacedTask[]>();
    for (const { task } of tasks) byId.set(task, []);
    for (const task of tasks) byId.get(task.task)?.push(task);
    for (const { row, taskParents } of tasks) {
      const inside = idsIn(taskParents).flatMap((id) => byId.get(id) ?? []);
      for (const parent of inside.length > 0 ? inside : outside) links.add(row, parent.row);
    }
  }
  return links;
}
