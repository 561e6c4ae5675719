import { InputError, suggest } from '@cloudtick/kernel';
import type { TaskBatch, Tasks } from '@cloudtick/protocol';
import type { TraceOptions } from '@cloudtick/scenario';
import { Counts } from '../counts.ts';
import { readHead } from '../head.ts';
import { native } from './formats/native.ts';
import { swf } from './formats/swf.ts';
import type { Reading, TraceFacts, TraceFormat } from './trace-format.ts';
import { emptyTasks, type Workload } from './workload.ts';

const FORMATS: readonly TraceFormat[] = [native, swf];

/** What is known of a trace besides its rows. The counts are final once all rows have been read. */
export interface TraceNotes extends TraceFacts {
  format: string;
  skipped: Counts;
  mended: Counts;
}

export type Trace = Workload & TraceNotes;
export type TraceStream = { batches: AsyncIterable<TaskBatch> } & TraceNotes;

/** Thrown by a stream whose rows turn out not to be in order of submission. Read the file whole instead. */
export class OutOfOrder extends Error {}

export async function holdsJobs(file: string): Promise<boolean> {
  const head = await readHead(file);
  return FORMATS.some((format) => format.recognises(head));
}

export async function readTrace(file: string, options: TraceOptions = {}, keepIds = false): Promise<Trace> {
  const format = await formatOf(file, options);
  const reading = startReading(file, keepIds);
  const workload = await format.read(reading);
  if (workload.tasks.count === 0) throw noJobs(file);
  return { ...workload, format: format.name, skipped: reading.skipped, mended: reading.mended };
}

/** The trace as it is being read, in little memory, if its format allows that. */
export async function streamTrace(file: string, options: TraceOptions = {}): Promise<TraceStream | undefined> {
  const format = await formatOf(file, options);
  const reading = startReading(file, false);
  const pieces = await format.stream?.(reading);
  return (
    pieces && { batches: numbered(pieces, file), format: format.name, skipped: reading.skipped, mended: reading.mended }
  );
}

async function* numbered(pieces: AsyncIterable<Tasks>, file: string): AsyncGenerator<TaskBatch> {
  let first = 0;
  let latestMs = 0;
  for await (const tasks of pieces) {
    latestMs = lastIfInOrder(tasks, latestMs);
    yield { first, tasks, dependencies: undefined, last: false };
    first += tasks.count;
  }
  if (first === 0) throw noJobs(file);
  yield { first, tasks: emptyTasks(0), dependencies: undefined, last: true };
}

function lastIfInOrder({ count, submitMs }: Tasks, beforeMs: number): number {
  let latestMs = beforeMs;
  for (let row = 0; row < count; row++) {
    if (submitMs[row] < latestMs) throw new OutOfOrder();
    latestMs = submitMs[row];
  }
  return latestMs;
}

async function formatOf(file: string, { format: name }: TraceOptions): Promise<TraceFormat> {
  const head = await readHead(file);
  const format = FORMATS.find((candidate) => (name ? candidate.name === name : candidate.recognises(head)));
  if (format) return format;
  const names = FORMATS.map((candidate) => candidate.name);
  if (name) throw new InputError(file, `"${name}" is not a known format of jobs`, suggest(name, names));
  throw new InputError(file, 'is not in a known format of jobs', `Known formats: ${names.join(', ')}.`);
}

function startReading(file: string, keepIds: boolean): Reading {
  return { file, keepIds, skipped: new Counts(), mended: new Counts() };
}

function noJobs(file: string): InputError {
  return new InputError(file, 'holds no usable jobs');
}
