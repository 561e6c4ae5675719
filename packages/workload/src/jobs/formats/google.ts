import { machineCores, machineMemory } from '../normalised.ts';
import { ANY, FIGURE, hasShape, positionsOf } from '../shape.ts';
import { TaskList, type TaskRecord } from '../task-list.ts';
import type { TraceFormat } from '../trace-format.ts';

const COLUMNS = [
  'time',
  'missing_info',
  'job_id',
  'task_index',
  'machine_id',
  'event_type',
  'user',
  'scheduling_class',
  'priority',
  'cpu_request',
  'memory_request',
  'disk_space_request',
  'different_machines_restriction',
] as const;
const SUBMIT = 0;
const SCHEDULE = 1;
/** From 2 to here: evicted, failed, finished, killed and lost. */
const LAST_ENDING = 6;
const TOP_PRIORITY = 11;
/** Events after the trace's end have the largest 64-bit number for a time. */
const AFTER_THE_TRACE_US = 9e18;
const WHOLE = /^\d+$/;

/** task_events of Google's cluster data of 2011. Each stay of a task on a machine becomes a task. */
export const google2011: TraceFormat = {
  name: 'google2011',
  units: 'microseconds; CPU and memory as shares of the largest machine',
  recognises: ({ table }) =>
    table.has(...COLUMNS) ||
    hasShape(table, [
      FIGURE,
      /^[0-2]?$/,
      WHOLE,
      WHOLE,
      FIGURE,
      /^[0-8]$/,
      /^$|[a-z]/i,
      /^[0-3]?$/,
      WHOLE,
      FIGURE,
      FIGURE,
      FIGURE,
      ANY,
    ]),

  async read(reading) {
    const { table, skipped, notes } = reading;
    const at = positionsOf(table, COLUMNS, 'google2011');
    const [machineCpu, machineMib] = [machineCores(reading), machineMemory(reading)];
    const list = new TaskList(reading);
    const submittedMs = new Map<string, number>();
    const running = new Map<string, TaskRecord & { startMs: number }>();
    const fields = {
      timeUs: table.number(at.time),
      job: table.text(at.job_id),
      index: table.number(at.task_index),
      type: table.number(at.event_type),
      user: table.text(at.user),
      priority: table.number(at.priority),
      cpu: table.number(at.cpu_request),
      memory: table.number(at.memory_request),
    };
    await table.each(fields, ({ timeUs, job, index, type, user, priority, cpu, memory }, number) => {
      if (timeUs > AFTER_THE_TRACE_US) return;
      const id = `${job}/${index}`;
      const timeMs = timeUs / 1000;
      if (type === SUBMIT) submittedMs.set(id, timeMs);
      else if (type === SCHEDULE) {
        skipped.add('started again with no end', Number(running.has(id)));
        const submitMs = submittedMs.get(id) ?? timeMs;
        submittedMs.delete(id);
        const [cores, memoryMib] = [cpu * machineCpu, memory * machineMib];
        const rank = Math.max(1, TOP_PRIORITY + 1 - priority);
        running.set(id, { id, job, user, submitMs, startMs: timeMs, runtimeMs: 0, cores, memoryMib, priority: rank });
      } else if (type <= LAST_ENDING) {
        const task = running.get(id);
        running.delete(id);
        submittedMs.delete(id);
        if (!task) return skipped.add('ended with no start in the file');
        task.runtimeMs = timeMs - task.startMs;
        if (task.runtimeMs < 0) skipped.add('ends before it starts');
        else if (Number.isNaN(task.cores)) skipped.add('no CPU request');
        else list.add(task, number);
      }
    });
    skipped.add('still running at the end of the file', running.size);
    skipped.add('still waiting at the end of the file', submittedMs.size);
    notes.add('each stay of a task on a machine is replayed as a task, however it ended');
    return list.finish();
  },
};
