import { once } from 'node:events';
import { stat } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { asInputError, type SeriesOptions, type TraceOptions } from '@cloudtick/scenario';
import { readSeries, readTrace, type SeriesReading, type Trace } from '@cloudtick/workload';
import { sha256Of } from './hash.ts';

/** From this size on, hashing a file takes longer than starting a thread to do it beside the run. */
const WORTH_A_THREAD_BYTES = 16_000_000;
/** At first the other core is busy compiling the simulation, which matters more. */
const WARM_UP_MS = 800;
/** No file is read faster, so the hash is there by the end. */
const READ_BYTES_PER_MS = 100_000;

/** Reads each input once, however many services or runs name it. What it returns must not be changed. */
export class FileCache {
  private readonly entries = new Map<string, Promise<unknown>>();

  series(file: string, options: SeriesOptions): Promise<SeriesReading> {
    return this.once(['series', file, options], () => readSeries(file, options));
  }

  trace(file: string, options: TraceOptions, keepIds: boolean): Promise<Trace> {
    return this.once(['trace', file, options, keepIds], () => readTrace(file, options, keepIds));
  }

  sha256(file: string): Promise<string> {
    return this.once(['sha256', file], async () => {
      const { size } = await stat(file);
      if (size < WORTH_A_THREAD_BYTES) return sha256Of(file);
      await setTimeout(Math.min(WARM_UP_MS, size / READ_BYTES_PER_MS));
      const [hash] = await once(
        new Worker(new URL('hash.worker.js', import.meta.url), { workerData: file }),
        'message',
      );
      return hash as string;
    }).catch(asInputError(file));
  }

  /** The result of `load`, which runs only the first time that `key` is seen. */
  once<T>(key: unknown[], load: () => Promise<T>): Promise<T> {
    const name = JSON.stringify(key);
    if (!this.entries.has(name)) this.entries.set(name, load());
    return this.entries.get(name) as Promise<T>;
  }
}
