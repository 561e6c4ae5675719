import { bucketsFor, Gauge, NEVER, type State, withRoom } from '@cloudtick/kernel';
import type { Forecast, Track } from '@cloudtick/protocol';
import type { RunSpec, Target } from '@cloudtick/scenario';
import type { Forecaster } from './forecaster.ts';

/**
 * One target's demand, step by step, and its forecasts.
 *
 * Waiting for a step to end would waste most of the time in which to act on it. So one tick into a
 * step, the rate so far stands in for the whole step, and the true mean replaces it at the end.
 */
export class WatchedSeries {
  private readonly history;
  private readonly median: Gauge;
  private readonly upper: Gauge;
  private readonly target: Target;
  private readonly glanceMs: number;

  constructor(
    state: State,
    { targets, scenario }: RunSpec,
    private readonly index: number,
    private readonly stepMs: number,
    readonly forecaster: Forecaster,
  ) {
    this.target = targets[index];
    this.glanceMs = Math.min(scenario.tick, stepMs);
    this.history = state.keep('history', () => ({ closed: 0, glanced: false, total: 0, values: new Float64Array(0) }));
    this.median = new Gauge(state.part('median'), bucketsFor(targets.length));
    this.upper = new Gauge(state.part('upper'), bucketsFor(targets.length));
  }

  get wakeMs(): number {
    const { closed, glanced } = this.history;
    const wakeMs = closed * this.stepMs + (glanced ? this.stepMs : this.glanceMs);
    return wakeMs < this.target.endMs ? wakeMs : NEVER;
  }

  async observe(nowMs: number, demandTotal: number): Promise<Forecast | undefined> {
    const { history, stepMs } = this;
    const known = history.closed + 1;
    const elapsedMs = nowMs - history.closed * stepMs;
    history.values = withRoom(history.values, known);
    history.values[known - 1] = (demandTotal - history.total) / elapsedMs;
    const isNews = !history.glanced;
    history.glanced = elapsedMs < stepMs;
    if (!history.glanced) {
      history.closed++;
      history.total = demandTotal;
    }
    if (!isNews) return undefined;

    const values = history.values.subarray(0, known);
    const { median, upper } = await this.forecaster.forecast({ values, stepMs, originMs: this.target.originMs });
    const startMs = known * stepMs;
    this.median.set(startMs, median[0]);
    this.upper.set(startMs, upper[0]);
    return { count: median.length, target: this.index, startMs, stepMs, median, upper };
  }

  tracks(runEndMs: number): Track[] {
    const { name: subject, endMs } = this.target;
    return [
      { name: 'forecast', subject, ...this.median.finish(Math.min(endMs, runEndMs)) },
      { name: 'forecastUpper', subject, ...this.upper.finish(Math.min(endMs, runEndMs)) },
    ];
  }
}
