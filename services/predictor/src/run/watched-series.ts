import { bucketsFor, Gauge, NEVER, type State, withRoom } from '@cloudtick/kernel';
import type { Forecast, Track } from '@cloudtick/protocol';
import type { RunSpec, Target } from '@cloudtick/scenario';
import { Band } from '../serving/band.ts';
import { type Estimates, type Query, stepsUpTo } from '../serving/model.ts';
import { Monitor } from './monitor.ts';

/** At this many steps the older half is forgotten, so that a run of any length holds a bounded history. */
const MOST_STEPS = 131_072;

/**
 * One target's demand, step by step, and its forecasts.
 *
 * Waiting for a step to end would waste most of the time in which to act on it. So one tick into a
 * step, the rate so far stands in for the whole step, and the true mean replaces it at the end.
 */
export class WatchedSeries {
  readonly target: Target;
  readonly horizon: number;
  readonly monitor: Monitor;
  private readonly history;
  private readonly bands: Band[];
  private readonly median: Gauge;
  private readonly upper: Gauge;
  private readonly glanceMs: number;
  private readonly measureFromMs: number;

  constructor(
    state: State,
    { targets, scenario }: RunSpec,
    readonly index: number,
    private readonly stepMs: number,
  ) {
    this.target = targets[index];
    this.horizon = Math.ceil(this.target.horizonMs / stepMs);
    this.glanceMs = Math.min(scenario.tick, stepMs);
    this.measureFromMs = scenario.measureFrom;
    this.history = state.keep('history', () => ({
      /** Steps that have ended, and steps that have a value: as many, or one more. */
      closed: 0,
      known: 0,
      forgotten: 0,
      values: new Float64Array(0),
      /** The demand total when the open step began. */
      total: 0,
    }));
    this.monitor = new Monitor(state);
    this.bands = stepsUpTo(this.horizon).map((ahead) => new Band(state.part(ahead), ahead));
    this.median = new Gauge(state.part('median'), bucketsFor(targets.length));
    this.upper = new Gauge(state.part('upper'), bucketsFor(targets.length));
  }

  get wakeMs(): number {
    const { closed, known } = this.history;
    const wakeMs = closed * this.stepMs + (known > closed ? this.stepMs : this.glanceMs);
    return wakeMs < this.target.endMs ? wakeMs : NEVER;
  }

  /** How many steps have a value, the forgotten ones included. */
  get steps(): number {
    return this.history.known;
  }

  /** The question of what follows the latest value. */
  query(): Query {
    const { known, forgotten, values } = this.history;
    const { stepMs } = this;
    const originMs = this.target.originMs + forgotten * stepMs;
    return {
      history: { values: values.subarray(0, known - forgotten), stepMs, originMs },
      origin: known - forgotten - 1,
    };
  }

  /** Takes the reading that is due, and says whether it gave a step its first value. */
  observe(nowMs: number, demandTotal: number): boolean {
    const { history, stepMs } = this;
    const elapsedMs = nowMs - history.closed * stepMs;
    const rate = (demandTotal - history.total) / elapsedMs;
    const isNews = history.known === history.closed;
    this.setOpenStep(rate);
    if (elapsedMs >= stepMs) {
      history.total = demandTotal;
      this.closeStep(rate);
    }
    return isNews;
  }

  /** The forecast that the estimates from entry `first` on make. */
  forecast(query: Query, estimates: Estimates, first: number): Forecast {
    const { known } = this.history;
    const median = new Float64Array(this.horizon);
    const upper = new Float64Array(this.horizon);
    for (let step = 0; step < this.horizon; step++) {
      const quantiles = this.bands[step].issue(known + step, query, estimates, first + step, 0);
      median[step] = quantiles.median;
      upper[step] = quantiles.upper;
    }
    const startMs = known * this.stepMs;
    this.median.set(startMs, median[0]);
    this.upper.set(startMs, upper[0]);
    return { count: this.horizon, target: this.index, startMs, stepMs: this.stepMs, median, upper };
  }

  tracks(runEndMs: number): Track[] {
    const { name: subject, endMs } = this.target;
    return [
      { name: 'forecast', subject, ...this.median.finish(Math.min(endMs, runEndMs)) },
      { name: 'forecastUpper', subject, ...this.upper.finish(Math.min(endMs, runEndMs)) },
    ];
  }

  private setOpenStep(rate: number): void {
    const { history } = this;
    if (history.closed - history.forgotten === MOST_STEPS) {
      history.values.copyWithin(0, MOST_STEPS / 2);
      history.forgotten += MOST_STEPS / 2;
    }
    history.known = history.closed + 1;
    history.values = withRoom(history.values, history.known - history.forgotten);
    history.values[history.closed - history.forgotten] = rate;
  }

  private closeStep(rate: number): void {
    const { history, bands } = this;
    const row = history.closed++;
    const forecast = bands[0].settle(row, rate);
    for (let step = 1; step < bands.length; step++) bands[step].settle(row, rate);
    const previous = history.values[row - history.forgotten - 1];
    if (forecast) this.monitor.record(forecast, rate, previous, row * this.stepMs >= this.measureFromMs);
  }
}
