import type { Size } from './provider.ts';

/** So that a share never pins a small service: HorizontalPodAutoscalers also allow four at once. */
const LEAST_STEP = { up: 4, down: 1 };

export interface Rules {
  min: number;
  max: number;
  /** Counts, or shares such as `25%`. */
  stepUp: number | string;
  stepDown: number | string;
  tickMs: number;
  settleMs: number;
}

export interface Verdict {
  /** Equal to the present size if nothing may be done. */
  to: number;
  /** The rule that stood between the policy's wish and `to`, if any did. */
  rule?: string;
}

/** The safety rules that lie between a policy's wish and a real target. It does no I/O. */
export class Guard {
  /** Scale-in waits for a stretch without surprises. This is the last one. */
  private surprise = { atMs: -Infinity, what: '' };
  /** The sizes that the target should have by now; empty at the start. */
  private expected: number[] = [];
  /** Steps are measured from here, so that a policy with a short period gets no more of them. */
  private stepFrom = { atMs: -Infinity, replicas: 0 };
  private nowMs = 0;

  constructor(private readonly rules: Rules) {}

  observe(nowMs: number, size: Size | undefined, hasDemand: boolean): void {
    this.nowMs = nowMs;
    const surprise = (what: string) => {
      this.surprise = { atMs: nowMs, what };
    };
    if (size) {
      const { replicas } = size;
      if (!this.expected.includes(replicas)) {
        surprise(this.expected.length > 0 ? "another's change of size" : 'the start');
        this.stepFrom = { atMs: nowMs, replicas };
      }
      if (nowMs - this.stepFrom.atMs >= this.rules.tickMs) this.stepFrom = { atMs: nowMs, replicas };
      this.expected = [replicas];
    }
    if (!hasDemand) surprise('a gap in demand');
  }

  /** A write is about to be made. It may take effect even if its answer is lost. */
  expect(replicas: number): void {
    this.expected.push(replicas);
  }

  judge(wanted: number, size: Size, hasDemand: boolean): Verdict {
    const { rules, surprise } = this;
    const from = size.replicas;
    const min = Math.max(rules.min, size.min ?? 0);
    const max = Math.min(rules.max, size.max ?? Infinity);
    if (min > max) return { to: from, rule: "the target's own bounds lie outside ours" };
    // As for a HorizontalPodAutoscaler, a size of zero that we could not have chosen means "switched off".
    if (from === 0 && rules.min > 0) return { to: from, rule: 'it was scaled to zero, so it stays off' };
    const bounded = Math.max(min, Math.min(max, wanted));
    if (bounded < from && !hasDemand) return { to: from, rule: 'no scale-in without fresh demand' };
    if (bounded < from && this.nowMs - surprise.atMs < rules.settleMs) {
      return { to: from, rule: `no scale-in so soon after ${surprise.what}` };
    }
    const base = this.stepFrom.replicas;
    const highest = base + stepOf(rules.stepUp, base, LEAST_STEP.up);
    const lowest = base - stepOf(rules.stepDown, base, LEAST_STEP.down);
    const to = Math.max(lowest, Math.min(highest, bounded));
    if (to !== bounded) return { to, rule: 'step limit' };
    return to === wanted ? { to } : { to, rule: to < wanted ? 'maximum' : 'minimum' };
  }
}

function stepOf(limit: number | string, replicas: number, least: number): number {
  return typeof limit === 'number' ? limit : Math.max(least, Math.floor((replicas * Number.parseInt(limit, 10)) / 100));
}
