import { type Cell, type OutputColumns, type TableFormat, writeTable } from '@cloudtick/workload';
import { firstRows, type Labelled, type LinkedColumn } from './instance-table.ts';
import type { RunTable } from './run-table.ts';

/** Only our own exports have this heading. */
export const LAST_HEADING = 'Host Disk';

/** Writes the columns of the CloudyGUI paper's Table 2, and after them those that `validate` can use. */
export function writeExport(file: string, format: TableFormat, table: RunTable): Promise<void> {
  const { count, originMs, log, job, task, jobType, required, used, vm, host } = table;
  const date = (timesMs: Float64Array) => ({ unixMs: (row: number) => originMs + timesMs[row] });
  const jobRows = firstRows(job, count);
  const typeOfJob = (code: number) => jobType.labels[jobRows[code] < 0 ? -1 : jobType.code(jobRows[code])] ?? '';
  const per = (key: Cell, columns: Record<string, object>) =>
    Object.fromEntries(
      Object.entries(columns).map(([name, column]) => [name, { ...column, per: key }]),
    ) as OutputColumns;
  return writeTable(file, format, count, {
    ...per(task.code, {
      'Job ID': job,
      'Job Type': jobType,
      'Task ID': task,
      'Task Type': table.taskType,
      Priority: { whole: table.priority },
      Dependencies: parentLists(job, (parent) => job.labels[parent]),
      'Dependency Types': parentLists(job, typeOfJob),
    }),
    'Instance ID': { ...task, suffix: { text: '_instance_', number: (row) => log.instance[row] + 1 } },
    'Instance Status': table.status,
    'Instance Start Time': date(log.startMs),
    'Instance End Time': date(log.endMs),
    'CPU Required': { number: required.cpu },
    'CPU Usage': { number: used.cpu },
    'Memory Required (MB)': { whole: required.memory },
    'Memory Usage (MB)': { whole: used.memory },
    'GPU Required': { number: required.gpu },
    'GPU Usage': { number: used.gpu },
    'Disk Required (GB)': { number: required.disk },
    'Disk Usage (GB)': { number: used.disk },
    'VM ID': vm,
    ...per(vm.size, {
      'VM CPU': { number: vm.capacity.cpu },
      'VM RAM': { whole: vm.capacity.memory },
      'VM GPU': { number: vm.capacity.gpu },
    }),
    ...per(task.code, {
      'Submit Time': date(log.submitMs),
      'Task Dependencies': parentLists(task, (parent) => task.labels[parent]),
    }),
    Attempt: log.attempt,
    'VM Disk': { number: vm.capacity.disk },
    'Host ID': host,
    ...per(host.size, {
      'Host CPU': { number: host.capacity.cpu },
      'Host RAM': { whole: host.capacity.memory },
      'Host GPU': { number: host.capacity.gpu },
      [LAST_HEADING]: { number: host.capacity.disk },
    }),
  });
}

function parentLists({ parents, code }: LinkedColumn, nameOf: (parent: number) => string): Labelled {
  const labels: string[] = [];
  const codes = Int32Array.from(parents, (list) => (list ? labels.push(list.map(nameOf).join()) - 1 : -1));
  return { labels, code: (row) => codes[code(row)] };
}
