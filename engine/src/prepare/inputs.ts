import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import type { Series } from '@cloudtick/protocol';
import {
  type DemandUnit,
  type KeyPath,
  type SeriesOptions,
  type SeriesSource,
  seriesOptions,
  type TraceOptions,
  traceOptions,
} from '@cloudtick/scenario';
import {
  asDemand,
  assembleSeries,
  parseMatrix,
  queryRange,
  type Remarks,
  rangeOf,
  type SeriesReading,
  serverName,
  streamTrace,
  type Trace,
  type TraceStream,
  writeMatrix,
} from '@cloudtick/workload';
import type { Preparation } from './preparation.ts';

/** Reads the jobs at `path` as `block` says, and makes each file an input of the run. The block's paths become whole. */
export async function readJobsInput(
  preparation: Preparation,
  block: TraceOptions,
  path: string,
  { stream = false, keepIds = false } = {},
): Promise<Trace | TraceStream> {
  const { source, cache } = preparation;
  const file = source.resolvePath(path);
  for (const key of ['nodes', 'fragments'] as const) {
    if (block[key] === undefined) continue;
    block[key] = source.resolvePath(block[key]);
    preparation.addInput(block[key]);
  }
  const options: TraceOptions = pick(block, traceOptions.shape);
  const trace = (stream && (await streamTrace(file, options))) || (await cache.trace(file, options, keepIds));
  preparation.addInput(file, trace);
  assume(preparation, file, trace);
  return trace;
}

/** Reads the series of `block`, which stands at `path`. The block then names a file that gives the same again. */
export async function readSeriesInput(
  preparation: Preparation,
  block: SeriesSource,
  path: KeyPath,
  counter = block.counter,
): Promise<SeriesReading> {
  const { source, cache } = preparation;
  if (
    (block.series === undefined) === (block.prometheus === undefined) ||
    (block.prometheus === undefined) !== (block.query === undefined)
  )
    throw source.error(path, 'needs either "series", or "prometheus" and "query"');
  if (block.series === undefined) return askPrometheus(preparation, block, counter);
  const file = source.resolvePath(block.series);
  block.series = file;
  const reading = await cache.series(file, { ...pick(block, seriesOptions.shape), counter });
  preparation.addInput(file, reading);
  assume(preparation, file, reading);
  return reading;
}

/** The series of `block` as a rate: requests per second, or cores. */
export async function readDemand(
  preparation: Preparation,
  block: SeriesSource,
  unit: DemandUnit,
  path: KeyPath,
): Promise<Series> {
  // Each series of a sum restarts on its own, so the reader must be the one to turn totals into rates.
  const { series, isRate, sampleMs } = await readSeriesInput(
    preparation,
    block,
    path,
    unit === 'counter' || block.counter,
  );
  const isDone = isRate && (unit === 'counter' || unit === 'count');
  return asDemand(series, isDone ? 'rps' : unit, block.series ?? '', sampleMs);
}

async function askPrometheus(preparation: Preparation, block: SeriesSource, counter?: boolean): Promise<SeriesReading> {
  const { prometheus = '', query = '', from, to, last, step } = block;
  const url = preparation.source.checkUrl(prometheus).href;
  const server = serverName(url);
  const answer = await preparation.cache.once(['prometheus', url, query, from, to, last, step], async () =>
    writeMatrix(await queryRange({ url, query, ...rangeOf(block, Date.now(), server) })),
  );
  // The saved answer is already cut to the window and the step.
  for (const key of ['prometheus', 'query', 'from', 'to', 'last', 'step', 'format'] as const) delete block[key];
  block.series = `prometheus-${createHash('sha256').update(answer).digest('hex').slice(0, 12)}.json`;
  const options: SeriesOptions = { ...pick(block, seriesOptions.shape), counter };
  const reading = assembleSeries(parseMatrix(answer, server), options, `${server}: ${query}`);
  preparation.attach(block.series, answer, reading);
  preparation.assumptions.add(`${block.series} is what ${server} answered to: ${query}`);
  assume(preparation, block.series, reading);
  return reading;
}

function assume({ assumptions }: Preparation, file: string, { notes }: Remarks): void {
  for (const note of notes) assumptions.add(`${basename(file)}: ${note}.`);
}

function pick(block: object, shape: object): object {
  return Object.fromEntries(Object.entries(block).filter(([key]) => key in shape));
}
