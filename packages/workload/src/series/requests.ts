import { InputError, MINUTE_MS, withRoom } from '@cloudtick/kernel';
import { LIMITS } from '@cloudtick/scenario';
import { countEvents } from './samples.ts';
import type { Labelled, SeriesContext } from './series-format.ts';

/** Gathers the times of a log's requests, and counts them into a rate. */
export class Requests {
  private timesMs = new Float64Array(0);
  private count = 0;

  constructor(private readonly context: SeriesContext) {}

  add(timeMs: number): void {
    if (!Number.isFinite(timeMs)) {
      this.context.skipped.add('no time');
      return;
    }
    if (this.count === LIMITS.tasks)
      throw new InputError(this.context.file.path, `is past the limit of ${LIMITS.tasks} requests`);
    this.timesMs = withRoom(this.timesMs, this.count + 1);
    this.timesMs[this.count++] = timeMs;
  }

  /** Its labels are those that the options asked for, as only such requests were added. */
  rate(): Labelled {
    const { options, file } = this.context;
    const stepMs = options.step ?? MINUTE_MS;
    const labels = Object.fromEntries(Object.entries(options.labels ?? {}).map(([key, value]) => [key, String(value)]));
    const samples = countEvents(this.timesMs.subarray(0, this.count), stepMs, file.path);
    return { ...samples, name: 'requests', labels, unit: 'requests per second', stepMs, requests: this.count };
  }
}
