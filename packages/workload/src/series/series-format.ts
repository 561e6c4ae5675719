import type { SeriesOptions } from '@cloudtick/scenario';
import type { Remarks } from '../remarks.ts';
import type { Format, Source } from '../source.ts';

/** Times with their values. */
export interface Samples {
  count: number;
  timeMs: Float64Array;
  value: Float64Array;
}

/** One series as its source has it: in any order, with Unix times, and with NaN for a missing value. */
export interface Labelled extends Samples {
  /** Its column, statistic or metric. */
  name: string;
  labels: Record<string, string>;
  /** The unit that the source states. */
  unit?: string;
  /** The time between samples, where the source fixes it. */
  stepMs?: number;
  /** Set if the values are rates made from this many requests. */
  requests?: number;
}

export interface SeriesContext extends Source, Remarks {
  options: SeriesOptions;
  /** Whether every series is wanted, so that none need be chosen. */
  wantsAll: boolean;
}

export interface SeriesFormat extends Format {
  /** Whether `read` gives only what `options.column` asks for, and not every series. */
  choosesColumns?: boolean;
  read(context: SeriesContext): Promise<Labelled[]>;
}
