import { Counts } from './counts.ts';

/** What there is to say about how a file was read. */
export interface Remarks {
  /** Records that were left out, and records that were changed, by reason. */
  skipped: Counts;
  mended: Counts;
  /** What was taken for granted, a sentence each. */
  notes: Set<string>;
}

export function noRemarks(): Remarks {
  return { skipped: new Counts(), mended: new Counts(), notes: new Set() };
}
