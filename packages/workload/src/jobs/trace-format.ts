import type { Tasks } from '@cloudtick/protocol';
import type { TraceOptions } from '@cloudtick/scenario';
import type { Remarks } from '../remarks.ts';
import type { Format, Source } from '../source.ts';
import type { Workload } from './workload.ts';

export interface TraceFacts {
  /** The machines that the trace was recorded on, if it says, as `hosts` in a scenario. */
  hosts?: Record<string, unknown>[];
  /** Whether a job's cores may be spread over hosts. */
  spansNodes?: boolean;
  /** The Unix time of simulated time 0, if the trace has dates. */
  originMs?: number;
}

export interface Reading extends Source, Remarks {
  options: TraceOptions;
  /** Whether the workload's `ids` are needed. */
  keepIds: boolean;
}

/** A workload as its format gives it: in file order, and with `job` but not yet `jobTasks`. */
export interface Draft extends Workload, TraceFacts {
  placeOf(row: number): string;
  /** How long each task waited on the real machine. */
  waitMs?: Float64Array;
  /** The total before cores were rounded to thousandths. */
  coreSeconds?: number;
}

export interface TraceFormat extends Format {
  read(reading: Reading): Promise<Draft>;
  /** The rows in file order, piece by piece, if each can be understood without the rest. */
  stream?(reading: Reading): AsyncIterable<Tasks> | undefined;
}

/** A scheduler may rely on an estimate, so one that is missing or was outrun becomes the run time. */
export function mendEstimate(estimateMs: number, runtimeMs: number, { mended }: Remarks): number {
  if (estimateMs >= runtimeMs) return estimateMs;
  mended.add(estimateMs > 0 ? 'outrun estimate replaced by the run time' : 'missing estimate replaced by the run time');
  return runtimeMs;
}
