import { DEFAULT_TAGS } from '@cloudtick/protocol';
import { type Cells, type Headings, type Speller, type TableFormat, writeRows } from '@cloudtick/workload';
import { byResource } from './instance-table.ts';
import type { Family } from './lineage.ts';
import { diskThousandths, type Fleet, type RunRows, STATUS_NAMES } from './run-rows.ts';

/** Only our own exports have this heading. */
export const LAST_HEADING = 'Host Disk';

/** The columns of the CloudyGUI paper's Table 2, and after them those that `validate` can use. */
const HEADINGS: Headings = {
  'Job ID': 'text',
  'Job Type': 'text',
  'Task ID': 'text',
  'Task Type': 'text',
  Priority: 'whole',
  Dependencies: 'text',
  'Dependency Types': 'text',
  'Instance ID': 'text',
  'Instance Status': 'text',
  'Instance Start Time': 'time',
  'Instance End Time': 'time',
  'CPU Required': 'number',
  'CPU Usage': 'number',
  'Memory Required (MB)': 'whole',
  'Memory Usage (MB)': 'whole',
  'GPU Required': 'number',
  'GPU Usage': 'number',
  'Disk Required (GB)': 'number',
  'Disk Usage (GB)': 'number',
  'VM ID': 'text',
  'VM CPU': 'number',
  'VM RAM': 'whole',
  'VM GPU': 'number',
  'Submit Time': 'time',
  'Task Dependencies': 'text',
  Attempt: 'whole',
  'VM Disk': 'number',
  'Host ID': 'text',
  'Host CPU': 'number',
  'Host RAM': 'whole',
  'Host GPU': 'number',
  [LAST_HEADING]: 'number',
};

/** The runs of cells that neighbouring rows tend to share. */
enum Run {
  TASK,
  OUTCOME,
  VM_SIZE,
  SUBMISSION,
  HOST_SIZE,
}

const NO_SIZE = byResource(() => Number.NaN);

export function writeExport(file: string, format: TableFormat, rows: RunRows): Promise<void> {
  const { log, order, originMs, workload, jobs, tasks, jobOfTask, firstTaskOfJob, vms, hosts } = rows;
  const { cpuMillis, memoryMib, gpuMillis, diskMib, jobType, taskType, priority } = workload;
  const typeOf = (task: number) => (jobType ? (rows.jobTypes[jobType[task]] ?? '') : '');
  const spellTypeOfJob = (job: number, speller: Speller) => speller.spell(typeOf(firstTaskOfJob[job]));

  const writeTask = (cells: Cells, task: number) => {
    const job = jobOfTask[task];
    jobs.spellName(job, cells);
    cells.text('');
    cells.text(typeOf(task));
    tasks.spellName(task, cells);
    cells.text('');
    cells.text(taskType ? (rows.taskTypes[taskType[task]] ?? '') : '');
    cells.number(priority ? priority[task] : DEFAULT_TAGS.priority);
    writeParents(cells, jobs, job, jobs.spellName);
    writeParents(cells, jobs, job, spellTypeOfJob);
    cells.endRun(Run.TASK);
  };
  // The instances of a task mostly start and end together.
  let outcome = 0;
  const writeOutcome = (cells: Cells, entry: number) => {
    const { status, startMs, endMs } = log;
    if (endMs[entry] !== endMs[outcome] || startMs[entry] !== startMs[outcome] || status[entry] !== status[outcome])
      outcome = entry;
    if (cells.repeatRun(Run.OUTCOME, outcome)) return;
    cells.text(STATUS_NAMES[status[entry]]);
    cells.time(originMs + startMs[entry]);
    cells.time(originMs + endMs[entry]);
    cells.endRun(Run.OUTCOME);
  };
  const writeAmounts = (cells: Cells, task: number, entry: number) => {
    cells.thousandths(cpuMillis[task]);
    cells.thousandths(log.usedCpuMillis[entry]);
    cells.number(memoryMib ? memoryMib[task] : 0);
    cells.number(log.usedMemoryMib[entry]);
    cells.thousandths(gpuMillis ? gpuMillis[task] : 0);
    cells.thousandths(log.usedGpuMillis[entry]);
    cells.thousandths(diskMib ? diskThousandths(diskMib[task]) : 0);
    cells.thousandths(diskThousandths(log.usedDiskMib[entry]));
  };
  /** Writes the machine's name, and then its size. It returns the size, of which a VM's disk comes later. */
  const writeMachine = (cells: Cells, { ids, prefixes, sizes, sizeAt }: Fleet, run: Run, entry: number) => {
    const id = ids[entry];
    if (id >= 0) {
      cells.spell(prefixes[rows.shardOfTask[log.task[entry]]]);
      cells.spellWhole(id + 1);
    }
    cells.text('');
    const key = id < 0 ? -1 : sizeAt(entry);
    const size = key < 0 ? NO_SIZE : sizes[key];
    if (cells.repeatRun(run, key)) return size;
    cells.number(size.cpu);
    cells.number(size.memory);
    cells.number(size.gpu);
    if (run === Run.HOST_SIZE) cells.number(size.disk);
    cells.endRun(run);
    return size;
  };

  return writeRows(file, format, log.count, HEADINGS, (cells, row) => {
    const entry = order[row];
    const task = log.task[entry];
    if (!cells.repeatRun(Run.TASK, task)) writeTask(cells, task);
    tasks.spellName(task, cells);
    cells.spell('_instance_');
    cells.spellWhole(log.instance[entry] + 1);
    cells.text('');
    writeOutcome(cells, entry);
    writeAmounts(cells, task, entry);
    const vmSize = writeMachine(cells, vms, Run.VM_SIZE, entry);
    if (!cells.repeatRun(Run.SUBMISSION, task)) {
      cells.time(originMs + log.submitMs[entry]);
      writeParents(cells, tasks, task, tasks.spellName);
      cells.endRun(Run.SUBMISSION);
    }
    cells.number(log.attempt[entry]);
    cells.number(vmSize.disk);
    writeMachine(cells, hosts, Run.HOST_SIZE, entry);
  });
}

function writeParents(cells: Cells, { first, parent }: Family, member: number, spell: Family['spellName']): void {
  for (let edge = first[member]; edge < first[member + 1]; edge++) {
    if (edge > first[member]) cells.spell(',');
    spell(parent[edge], cells);
  }
  cells.text('');
}
