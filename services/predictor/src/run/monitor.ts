import type { State } from '@cloudtick/kernel';
import type { Quantiles } from '../serving/band.ts';

const RECENT_STEPS = 48;
const USUAL_STEPS = 1000;

/** How one series' forecasts for the next step did, over the measured part of a run. */
export interface ForecastErrors {
  forecasts: number;
  mae: number | null;
  /** What repeating the last value would have scored. */
  lastValueMae: number | null;
  /** The share of steps at or under the 90% quantile. */
  coverage: number | null;
}

/** Scores one series' forecasts for the next step. */
export class Monitor {
  private readonly totals;
  private readonly trend;

  constructor(state: State) {
    this.totals = state.keep('totals', () => ({ count: 0, error: 0, naiveError: 0, covered: 0 }));
    this.trend = state.keep('trend', () => ({ recent: 0, recentNaive: 0, usual: 0, usualNaive: 0 }));
  }

  record(forecast: Quantiles, actual: number, previous: number, isMeasured: boolean): void {
    const { totals, trend } = this;
    const error = Math.abs(actual - forecast.median);
    const naiveError = Math.abs(actual - previous);
    trend.recent += (error - trend.recent) / RECENT_STEPS;
    trend.recentNaive += (naiveError - trend.recentNaive) / RECENT_STEPS;
    trend.usual += (error - trend.usual) / USUAL_STEPS;
    trend.usualNaive += (naiveError - trend.usualNaive) / USUAL_STEPS;
    if (!isMeasured) return;
    totals.count++;
    totals.error += error;
    totals.naiveError += naiveError;
    totals.covered += Number(actual <= forecast.upper);
  }

  /**
   * How many times its usual error the model has lately made. Both are taken relative to last-value's,
   * because a series that merely gets noisier is no reason to train again.
   */
  get drift(): number {
    const { recent, recentNaive, usual, usualNaive } = this.trend;
    return usual > 0 && recentNaive > 0 ? recent / usual / (recentNaive / usualNaive) : 1;
  }

  errors(): ForecastErrors {
    const { count, error, naiveError, covered } = this.totals;
    const mean = (total: number) => (count > 0 ? total / count : null);
    return { forecasts: count, mae: mean(error), lastValueMae: mean(naiveError), coverage: mean(covered) };
  }
}
