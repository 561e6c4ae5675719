import type { State } from '@cloudtick/kernel';
import { volatility } from '../features/volatility.ts';
import { Hedge } from './hedge.ts';
import type { Estimates, Query } from './model.ts';

/** The share of values that should fall beyond each edge. */
const TAIL = 0.1;
/** For normal errors, the 90% quantile is this many mean absolute errors from the median. */
const NORMAL_REACH = 1.6;
const LEAST_REACH = 0.02;
const FAST_RATE = 1 / 12;
const SLOW_RATE = 1 / 150;
const DISCOUNTED_STEPS = 2;
const REACH_RATE = 0.045;

export interface Quantiles {
  lower: number;
  median: number;
  upper: number;
}

interface Issued extends Quantiles {
  row: number;
  /** The latest value, and the change from it that the model predicted. */
  level: number;
  change: number;
  spread: number;
  width: number;
}

/**
 * Turns one series' estimates for one step ahead into calibrated 10% and 90% quantiles.
 *
 * The width is the error that the model expects, corrected by how its past expectations compared
 * with its errors. Each edge lies some number of widths from the median, and that number rises
 * after a miss and sinks after a hit, in the proportion that settles at one miss in ten.
 */
export class Band {
  private readonly data;
  private readonly hedge: Hedge;

  constructor(
    state: State,
    private readonly ahead: number,
  ) {
    this.hedge = new Hedge(state);
    this.data = state.keep('band', () => ({
      /** Forecasts whose step has not ended, oldest first. */
      pending: [] as Issued[],
      fastError: 0,
      fastSpread: 0,
      slowError: 0,
      slowSpread: 0,
      upperReach: NORMAL_REACH,
      lowerReach: NORMAL_REACH,
    }));
  }

  /** The forecast for step number `row`, from entry `at` of the query's estimates. It is never below `floor`. */
  issue(row: number, { history, origin }: Query, estimates: Estimates, at: number, floor: number): Quantiles {
    const { data } = this;
    const level = history.values[origin];
    const change = estimates.median[at] - level;
    const median = Math.max(floor, estimates.hedged ? level + this.hedge.trust * change : estimates.median[at]);
    const spread = estimates.spread?.[at] ?? volatility(history.values, origin, this.ahead);
    const fast = data.fastSpread > 0 ? data.fastError / data.fastSpread : 1;
    const slow = data.slowSpread > 0 ? data.slowError / data.slowSpread : 1;
    const width = (spread * (Math.min(fast, 10) + Math.min(slow, 10))) / 2;
    const given = estimates.upper?.[at] ?? Number.NaN;
    const upper = Number.isNaN(given) ? median + data.upperReach * width : Math.max(median, given);
    const lower = Math.max(floor, median - data.lowerReach * width);
    const issued = { row, level, change, spread, width, lower, median, upper };
    data.pending.push(issued);
    return issued;
  }

  /** Makes the errors so far count as only a few, so that the width soon follows the next ones. */
  discount(): void {
    const { data } = this;
    data.fastError *= DISCOUNTED_STEPS * FAST_RATE;
    data.fastSpread *= DISCOUNTED_STEPS * FAST_RATE;
    data.slowError *= DISCOUNTED_STEPS * SLOW_RATE;
    data.slowSpread *= DISCOUNTED_STEPS * SLOW_RATE;
  }

  /** Learns from the true value of step number `row`, and returns what was forecast for it, if anything. */
  settle(row: number, actual: number): Quantiles | undefined {
    const { data } = this;
    while (data.pending[0]?.row < row) data.pending.shift();
    const issued = data.pending[0]?.row === row ? data.pending.shift() : undefined;
    if (!issued || issued.spread === 0) return issued;
    this.hedge.record(issued.change, actual - issued.level);
    // One wild error must not widen the band for hours.
    const error = Math.min(Math.abs(actual - issued.median), 10 * Math.max(issued.spread, issued.width));
    data.fastError += FAST_RATE * (error - data.fastError);
    data.slowError += SLOW_RATE * (error - data.slowError);
    data.fastSpread += FAST_RATE * (issued.spread - data.fastSpread);
    data.slowSpread += SLOW_RATE * (issued.spread - data.slowSpread);
    data.upperReach = Math.max(LEAST_REACH, data.upperReach + REACH_RATE * (Number(actual > issued.upper) - TAIL));
    data.lowerReach = Math.max(LEAST_REACH, data.lowerReach + REACH_RATE * (Number(actual < issued.lower) - TAIL));
    return issued;
  }
}
