import type { ScalingDecision } from '@cloudtick/protocol';
import type { Summary } from './summary/summary.ts';

/** The version of every file in a run folder. */
export const FORMAT_VERSION = 1;

/** One quantity of one service or datacenter, in equal buckets from time 0. Null means no value. */
export interface TimelineTrack {
  name: string;
  subject: string;
  bucketMs: number;
  mean: (number | null)[];
  max: (number | null)[];
}

export interface LoggedDecision extends Omit<ScalingDecision, 'target' | 'timeMs'> {
  timeSeconds: number;
  target: string;
}

/** All that a run folder holds. It is plain JSON. */
export interface RunResult {
  summary: Summary;
  /** As it could be written, with every default filled in. */
  scenario: Record<string, unknown>;
  timeline: TimelineTrack[];
  decisions: LoggedDecision[];
  /** Fetched inputs by file name, saved beside the scenario that names them. */
  attachments?: Record<string, string>;
}
