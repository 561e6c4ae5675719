import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { asInputError, type SeriesOptions, type TraceOptions } from '@cloudtick/scenario';
import { readSeries, readTrace, type SeriesReading, type Trace } from '@cloudtick/workload';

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
      const hash = createHash('sha256');
      for await (const piece of createReadStream(file, { highWaterMark: 1 << 20 })) hash.update(piece);
      return hash.digest('hex');
    }).catch(asInputError(file));
  }

  /** The result of `load`, which runs only the first time that `key` is seen. */
  once<T>(key: unknown[], load: () => Promise<T>): Promise<T> {
    const name = JSON.stringify(key);
    if (!this.entries.has(name)) this.entries.set(name, load());
    return this.entries.get(name) as Promise<T>;
  }
}
