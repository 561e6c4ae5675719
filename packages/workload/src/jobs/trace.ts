import { InputError } from '@cloudtick/kernel';
import type { TaskBatch, Tasks } from '@cloudtick/protocol';
import type { TraceOptions } from '@cloudtick/scenario';
import { noRemarks, type Remarks } from '../remarks.ts';
import { formatOf, openSource } from '../source.ts';
import { hasWindow } from '../window.ts';
import { readNodes } from './companions/nodes.ts';
import { alibaba2017, alibaba2018 } from './formats/alibaba-batch.ts';
import { alibabaGpu } from './formats/alibaba-gpu.ts';
import { azureFunctions, azureVms } from './formats/azure.ts';
import { cloudyGui } from './formats/cloudygui.ts';
import { google2011 } from './formats/google.ts';
import { mapped } from './formats/mapped.ts';
import { native } from './formats/native.ts';
import { openDc } from './formats/opendc.ts';
import { slurm } from './formats/slurm.ts';
import { swf } from './formats/swf.ts';
import { wfFormat } from './formats/wfformat.ts';
import type { Reading, TraceFacts, TraceFormat } from './trace-format.ts';
import { cutToWindow } from './window.ts';
import { arrange, emptyTasks, type Workload } from './workload.ts';

/** Those that are known by their headings come before those that are known by the shape of their rows. */
export const TRACE_FORMATS: readonly TraceFormat[] = [
  native,
  cloudyGui,
  alibabaGpu,
  azureFunctions,
  openDc,
  wfFormat,
  slurm,
  alibaba2018,
  alibaba2017,
  google2011,
  azureVms,
  swf,
  mapped,
];

/** What is known of a trace besides its rows. The counts are final once all rows have been read. */
export interface TraceNotes extends TraceFacts, Remarks {
  format: string;
  units: string;
}

export type Trace = Workload & TraceNotes & { coreSeconds?: number };
export type TraceStream = { batches: AsyncIterable<TaskBatch> } & TraceNotes;

/** Thrown by a stream whose rows turn out not to be in order of submission. Read the file whole instead. */
export class OutOfOrder extends Error {}

export async function readTrace(path: string, options: TraceOptions = {}, keepIds = false): Promise<Trace> {
  const { format, reading, notes } = await start(path, options, keepIds);
  const whole = await format.read(reading);
  if (whole.tasks.count === 0) throw noJobs(reading);
  const { placeOf, waitMs, ...draft } = hasWindow(options) ? cutToWindow(whole, reading) : whole;
  if (draft.tasks.count === 0) throw noJobs(reading);
  if (options.nodes !== undefined) draft.hosts = await readNodes(options.nodes);
  const repair = options.cycles === 'repair' ? () => reading.mended.add('link that closed a cycle removed') : undefined;
  return { ...arrange({ ...draft, tasks: withJobSizes(draft.tasks) }, placeOf, repair), ...notes };
}

/** The trace as it is being read, in little memory, if its format and the options allow that. */
export async function streamTrace(path: string, options: TraceOptions = {}): Promise<TraceStream | undefined> {
  if (hasWindow(options) || options.nodes !== undefined) return undefined;
  const { format, reading, notes } = await start(path, options, false);
  const pieces = format.stream?.(reading);
  return pieces && { batches: numbered(pieces, reading), ...notes };
}

async function start(path: string, options: TraceOptions, keepIds: boolean) {
  const source = await openSource(path, options);
  const format = formatOf(TRACE_FORMATS, source, options.format ?? (options.columns && mapped.name));
  if (!format) {
    const { table } = source;
    const headings = table.hasHeader
      ? `Its columns are ${table.names.map((_, at) => table.label(at)).join(', ')}. `
      : '';
    const mend = `${headings}Name a format with --format, or map its columns, as in --map submit=Queued --map runtime=Elapsed --map cores=CPUs.`;
    throw new InputError(path, 'is not in a known format of jobs', mend);
  }
  if (options.fragments !== undefined && format !== openDc)
    throw new InputError(path, `is ${format.name}, and only opendc has fragments`);
  const remarks = { ...noRemarks(), notes: source.table.notes };
  const reading: Reading = { ...source, ...remarks, options, keepIds };
  return { format, reading, notes: { ...remarks, format: format.name, units: format.units } };
}

/** Where no job has two tasks, the columns for jobs are left out, and the simulation does less work. */
function withJobSizes({ job, ...tasks }: Tasks): Tasks {
  if (!job) return tasks;
  const sizes = new Int32Array(job.reduce((most, each) => Math.max(most, each), 0) + 1);
  for (const each of job) sizes[each]++;
  return sizes.some((size) => size > 1) ? { ...tasks, job, jobTasks: job.map((each) => sizes[each]) } : tasks;
}

async function* numbered(pieces: AsyncIterable<Tasks>, reading: Reading): AsyncGenerator<TaskBatch> {
  let first = 0;
  let latestMs = 0;
  for await (const tasks of pieces) {
    latestMs = lastIfInOrder(tasks, latestMs);
    yield { first, tasks, dependencies: undefined, last: false };
    first += tasks.count;
  }
  if (first === 0) throw noJobs(reading);
  yield { first, tasks: emptyTasks(0), dependencies: undefined, last: true };
}

function lastIfInOrder({ count, submitMs }: Tasks, beforeMs: number): number {
  let latestMs = +beforeMs;
  for (let row = 0; row < count; row++) {
    const ms = submitMs[row];
    if (ms < latestMs) throw new OutOfOrder();
    latestMs = ms;
  }
  return latestMs;
}

function noJobs({ file, skipped }: Reading): InputError {
  return new InputError(file.path, 'holds no usable jobs', skipped.describe('Skipped'));
}
