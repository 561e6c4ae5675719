import { DAY_MS, type State } from '@cloudtick/kernel';
import { WindowPeak } from '../../window-peak.ts';

const MEMORY_MS = 14 * DAY_MS;
/** Before anything is known, this many new highs count as both foretold and seen. */
const PRIOR_HIGHS = 2;
/** Beyond this many foretold highs, the old ones fade. */
const MEMORY_HIGHS = 50;

/**
 * Some demand cannot pass a certain level: a machine is full, or a rate is limited. Past errors do not
 * show that, and keep foretelling new highs. So this scores them on new highs alone.
 */
export class Ceiling {
  private readonly recent: WindowPeak;
  private readonly record;

  constructor(state: State) {
    this.recent = new WindowPeak(state.part('recent'), MEMORY_MS);
    this.record = state.keep('record', () => ({ peak: 0, foretold: PRIOR_HIGHS, seen: PRIOR_HIGHS }));
  }

  /** The highest demand of late. */
  get peak(): number {
    return this.record.peak;
  }

  /** The share to believe of the overload that is foretold above the peak. */
  get belief(): number {
    return Math.min(1, this.record.seen / this.record.foretold);
  }

  observe(nowMs: number, demand: number): void {
    this.record.peak = this.recent.add(nowMs, demand);
  }

  /** Takes how many new highs were foretold for a moment, and how many came. */
  score(foretold: number, seen: number): void {
    const { record } = this;
    const kept = 1 - foretold / MEMORY_HIGHS;
    record.foretold = kept * record.foretold + foretold;
    record.seen = kept * record.seen + seen;
  }
}
