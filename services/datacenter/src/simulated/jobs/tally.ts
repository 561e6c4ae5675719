import type { State } from '@cloudtick/kernel';
import type { JobTotals } from '@cloudtick/protocol';

/** Keeps very short jobs from dominating the mean slowdown. */
const SLOWDOWN_BOUND_MS = 10_000;

/** Why a job did not complete. */
export interface Setback {
  status: 'failed' | 'rejected';
  reason: string;
}

export const TOO_BIG: Setback = { status: 'rejected', reason: 'too big for any machine' };
export const TURNED_AWAY: Setback = { status: 'rejected', reason: 'turned away by the scheduler' };
export const PARENT_LOST: Setback = { status: 'rejected', reason: 'a parent did not complete' };
export const PARENT_FAILED: Setback = { status: 'rejected', reason: 'a job that it depends on used up its retries' };
export const FAILED: Setback = { status: 'failed', reason: 'failed, and used up its retries' };
export const OUT_OF_RESTARTS: Setback = { status: 'failed', reason: 'lost its machine too often' };

/** Counts jobs by how they ended, and sums their waits. */
export class Tally {
  private readonly totals;

  constructor(state: State) {
    this.totals = state.keep('totals', () => ({
      submitted: 0,
      completed: 0,
      failed: 0,
      rejected: 0,
      reasons: {} as Record<string, number>,
      started: 0,
      running: 0,
      // V8 keeps -0 as a fraction, so it need not compile the run again when these outgrow its small integers.
      waitMs: -0,
      parentWaitMs: -0,
      boundedSlowdown: -0,
      maxWaitMs: 0,
      makespanMs: 0,
      preemptions: 0,
      retries: 0,
      evictions: 0,
    }));
  }

  get ended(): number {
    return this.totals.completed + this.totals.failed + this.totals.rejected;
  }

  get live(): number {
    return this.totals.submitted - this.ended;
  }

  submitted(): void {
    this.totals.submitted++;
  }

  started(waitMs: number, parentWaitMs: number): void {
    const { totals } = this;
    totals.started++;
    totals.running++;
    totals.waitMs += waitMs;
    totals.parentWaitMs += parentWaitMs;
    if (waitMs > totals.maxWaitMs) totals.maxWaitMs = waitMs;
  }

  count(event: 'preemptions' | 'retries' | 'evictions'): void {
    this.totals[event]++;
  }

  completed(submitMs: number, startMs: number, nowMs: number): void {
    const { totals } = this;
    const runMs = nowMs - startMs;
    const slowdown = (nowMs - submitMs) / Math.max(runMs, SLOWDOWN_BOUND_MS);
    totals.completed++;
    totals.running--;
    totals.boundedSlowdown += Math.max(slowdown, 1);
    totals.makespanMs = nowMs;
  }

  lost({ status, reason }: Setback, hadStarted: boolean): void {
    const { totals } = this;
    totals[status]++;
    if (hadStarted) totals.running--;
    totals.reasons[reason] = (totals.reasons[reason] ?? 0) + 1;
  }

  report(): JobTotals {
    const { running, reasons, ...totals } = this.totals;
    const unfinished = { 'still running at the end': running, 'still waiting at the end': this.live - running };
    const counted = Object.entries({ ...reasons, ...unfinished }).filter(([, count]) => count > 0);
    return { ...totals, unfinished: this.live, reasons: Object.fromEntries(counted) };
  }
}
