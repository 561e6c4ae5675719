import { InputError, reserve, SECOND_MS, sliceRows, withRoom } from '@cloudtick/kernel';
import type { Tasks } from '@cloudtick/protocol';
import { LIMITS } from '@cloudtick/scenario';
import { Names } from '../names.ts';
import { epochUnitOf } from '../tables/times.ts';
import { type Draft, mendEstimate, type Reading } from './trace-format.ts';
import { emptyTasks } from './workload.ts';

export const DEFAULT_PRIORITY = 3;
const MOST_INSTANCES = 10_000_000;

/** One task in a format's own terms. A format gives the same keys for each; NaN is "not recorded". */
export interface TaskRecord {
  id: string | number;
  submitMs: number;
  runtimeMs: number;
  cores: number;
  /** When it started on the real machine. */
  startMs?: number;
  estimateMs?: number;
  memoryMib?: number;
  diskMib?: number;
  gpus?: number;
  cpuShare?: number;
  instances?: number;
  /** 1 is the highest. */
  priority?: number;
  user?: string;
  job?: string;
  jobType?: string;
  taskType?: string;
}

type Counted = 'memoryMib' | 'diskMib' | 'gpuMillis' | 'instances' | 'priority' | Named;
type Named = 'user' | 'job' | 'jobType' | 'taskType';

/** Gathers a trace's tasks into columns, and refuses amounts that no task can have. */
export class TaskList {
  /** Filled if the reading asks for ids, or if `keepsIds` is set. They outweigh all the columns. */
  readonly ids: string[] = [];
  keepsIds = false;
  private readonly tasks: Tasks = emptyTasks(0);
  private readonly names = { user: new Names(), job: new Names(), jobType: new Names(), taskType: new Names() };
  private origins = new Int32Array(0);
  private waitMs = new Float64Array(0);
  private coreSeconds = 0;

  /** `placeOfOrigin` tells where the record that `add` was given with that number is written. */
  constructor(
    private readonly reading: Reading,
    private readonly placeOfOrigin = (origin: number) => reading.table.place(origin),
  ) {}

  readonly placeOf = (row: number): string => this.placeOfOrigin(this.origins[row]);

  get count(): number {
    return this.tasks.count;
  }

  /** Returns the task's row. */
  add(record: TaskRecord, origin: number): number {
    const { tasks } = this;
    const row = tasks.count++;
    if (row === tasks.submitMs.length) this.grow(row + 1);
    this.origins[row] = origin;
    if (this.keepsIds || this.reading.keepIds) this.ids.push(String(record.id));
    const { submitMs, startMs = Number.NaN, cores, estimateMs, gpus, cpuShare } = record;
    const instances = record.instances === undefined ? 1 : this.checked('instances', record.instances, MOST_INSTANCES);
    if (!(Math.abs(submitMs) < 1e13))
      throw new InputError(this.placeOf(row), 'the time of submission is missing or out of range');
    tasks.submitMs[row] = Math.round(submitMs);
    tasks.runtimeMs[row] = this.checked('the run time in ms', record.runtimeMs, LIMITS.timeMs);
    tasks.cpuMillis[row] = this.checked('cores', cores, LIMITS.amount, 1000) || Number(cores > 0);
    this.waitMs[row] = startMs > submitMs ? Math.round(startMs - submitMs) : 0;
    this.coreSeconds += (instances * cores * record.runtimeMs) / SECOND_MS;
    if (record.instances !== undefined) this.set('instances', instances);
    if (record.memoryMib) this.set('memoryMib', this.checked('memory in MiB', record.memoryMib, LIMITS.amount));
    if (record.diskMib) this.set('diskMib', this.checked('disk in MiB', record.diskMib, LIMITS.amount));
    if (gpus) this.set('gpuMillis', this.checked('GPUs', gpus, LIMITS.amount, 1000));
    if (record.priority !== undefined)
      this.set(
        'priority',
        Number.isNaN(record.priority) ? DEFAULT_PRIORITY : this.checked('priority', record.priority, LIMITS.amount),
      );
    if (record.user !== undefined) this.name('user', record.user);
    if (record.job !== undefined) this.name('job', record.job);
    if (record.jobType !== undefined) this.name('jobType', record.jobType);
    if (record.taskType !== undefined) this.name('taskType', record.taskType);
    if (estimateMs !== undefined) {
      tasks.estimateMs ??= new Float64Array(tasks.submitMs.length);
      const stated = Math.round(Math.min(estimateMs, LIMITS.timeMs));
      tasks.estimateMs[row] = mendEstimate(stated, tasks.runtimeMs[row], this.reading);
    }
    if (cpuShare !== undefined) {
      tasks.cpuShare ??= new Float64Array(tasks.submitMs.length);
      tasks.cpuShare[row] = Number.isNaN(cpuShare) ? 1 : Math.min(1, Math.max(0, cpuShare));
    }
    return row;
  }

  /** The tasks, with time 0 at the first submission, or where the trace has it if `keepClock`. */
  finish(keepClock = false): Draft {
    const { names, ids, placeOf, coreSeconds } = this;
    const tasks = sliceRows(this.tasks, 0, this.count);
    const firstMs = keepClock ? 0 : tasks.submitMs.reduce((least, ms) => Math.min(least, ms), Infinity);
    tasks.submitMs = tasks.submitMs.map((ms) => ms - firstMs);
    const late = tasks.submitMs.findIndex((ms) => ms > LIMITS.timeMs);
    if (late >= 0) throw new InputError(placeOf(late), 'is past the limit of 100 years after the first submission');
    return {
      tasks,
      ids: ids.length > 0 ? ids : undefined,
      placeOf,
      coreSeconds,
      waitMs: this.waitMs,
      originMs: epochUnitOf(firstMs) === 'ms' ? firstMs : undefined,
      jobTypes: tasks.jobType && names.jobType.list(),
      taskTypes: tasks.taskType && names.taskType.list(),
    };
  }

  private grow(rows: number): void {
    if (rows > LIMITS.tasks) throw new InputError(this.reading.file.path, `is past the limit of ${LIMITS.tasks} tasks`);
    reserve(this.tasks, rows);
    this.origins = withRoom(this.origins, rows);
    this.waitMs = withRoom(this.waitMs, rows);
  }

  private set(column: Counted, value: number): void {
    const { tasks } = this;
    tasks[column] ??= new Int32Array(tasks.submitMs.length);
    tasks[column][tasks.count - 1] = value;
  }

  private name(column: Named, name: string): void {
    this.set(column, this.names[column].numberOf(name));
  }

  private checked(what: string, amount: number, most: number, factor = 1): number {
    if (amount >= 0 && amount * factor <= most) return Math.round(amount * factor);
    throw new InputError(this.placeOf(this.count - 1), `${what} ${faultOf(amount, most / factor)}`);
  }
}

/** What is wrong with an amount that is not from 0 to `most`. */
export function faultOf(amount: number, most: number): string {
  if (Number.isNaN(amount)) return 'is empty or not a number';
  return amount < 0 ? `is negative (${amount})` : `is past the limit of ${most}`;
}
