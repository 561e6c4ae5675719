import type { Tasks } from '@cloudtick/protocol';
import type { Counts } from '../counts.ts';
import type { Workload } from './workload.ts';

export interface TraceFacts {
  /** The machine that the trace was recorded on, if it says, as `hosts` in a scenario. */
  hosts?: Record<string, unknown>[];
  /** Whether a job's cores may be spread over hosts. */
  spansNodes?: boolean;
}

export interface Reading {
  file: string;
  /** Whether the workload's `ids` are needed. */
  keepIds: boolean;
  /** Records that were left out, and records that were changed, by reason. */
  skipped: Counts;
  mended: Counts;
}

export interface TraceFormat {
  name: string;
  recognises(head: string): boolean;
  read(reading: Reading): Promise<Workload & TraceFacts>;
  /** The rows in file order, piece by piece, if each can be understood without the rest. */
  stream?(reading: Reading): Promise<AsyncIterable<Tasks> | undefined>;
}

/** A scheduler may rely on an estimate, so one that is missing or was outrun becomes the run time. */
export function mendEstimate(estimateMs: number, runtimeMs: number, { mended }: Reading): number {
  if (estimateMs >= runtimeMs) return estimateMs;
  mended.add(
    estimateMs >= 0 ? 'outrun estimate replaced by the run time' : 'missing estimate replaced by the run time',
  );
  return runtimeMs;
}
