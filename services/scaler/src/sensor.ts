import { nextMultiple, Queue, type State } from '@cloudtick/kernel';
import type { Forecast, TargetReadings } from '@cloudtick/protocol';
import type { Metrics } from './policy.ts';

/** Where each total of the last sample is kept. Named metrics follow. */
enum Slot {
  DEMAND,
  USAGE,
  OVERLOADED,
  READY,
  LATENCY,
  NAMED,
}

/**
 * Turns a target's totals into rates, and holds each sample back for the metric delay. Samples are
 * taken that much ahead of each period's end, so a policy keeps its own period whatever the delay.
 */
export class Sensor {
  private readonly last;
  private readonly onTheWay: Queue<Metrics>;
  /** The sample that was handed out last, to be filled again. */
  private spare: Metrics | undefined;

  constructor(
    state: State,
    private readonly periodMs: number,
    private readonly delayMs: number,
    private readonly namedCount: number,
  ) {
    this.last = state.keep('last', () => ({
      dueMs: this.dueAfter(0),
      sampledMs: 0,
      totals: new Float64Array(Slot.NAMED + namedCount),
      forecast: undefined as Forecast | undefined,
    }));
    this.onTheWay = new Queue(state.part('on the way'));
  }

  get wakeMs(): number {
    const { last, onTheWay } = this;
    return onTheWay.size > 0 ? Math.min(last.dueMs, onTheWay.first.nowMs + this.delayMs) : last.dueMs;
  }

  takeForecast(forecast: Forecast): void {
    this.last.forecast = forecast;
  }

  /** Takes a sample if one is due, and returns the newest that is old enough, if there is one. */
  read(nowMs: number, readings: TargetReadings, row: number): Metrics | undefined {
    const { onTheWay } = this;
    if (this.last.dueMs <= nowMs) onTheWay.push(this.sample(nowMs, readings, row));
    let metrics: Metrics | undefined;
    while (onTheWay.size > 0 && onTheWay.first.nowMs + this.delayMs <= nowMs) metrics = onTheWay.shift();
    if (!metrics) return undefined;
    metrics.nowMs = nowMs;
    metrics.ready = readings.ready[row];
    metrics.replicas = readings.replicas[row];
    this.spare = metrics;
    return metrics;
  }

  private dueAfter(nowMs: number): number {
    return nextMultiple(nowMs + this.delayMs, this.periodMs) - this.delayMs;
  }

  private sample(nowMs: number, readings: TargetReadings, row: number): Metrics {
    const { last } = this;
    const elapsedMs = nowMs - last.sampledMs;
    const further = readings.further && row < readings.further.count ? readings.further : undefined;
    last.dueMs = this.dueAfter(nowMs);
    last.sampledMs = nowMs;
    const metrics = this.spare ?? blankMetrics();
    this.spare = undefined;
    metrics.nowMs = nowMs;
    metrics.demand = this.rate(Slot.DEMAND, readings.demandTotal[row], elapsedMs);
    metrics.usage = this.rate(Slot.USAGE, readings.usageTotal[row], elapsedMs);
    metrics.overloaded = this.rate(Slot.OVERLOADED, readings.overloadedTotal[row], elapsedMs);
    metrics.meanReady = this.rate(Slot.READY, readings.readyTotal[row], elapsedMs);
    metrics.backlog = readings.backlog[row];
    metrics.forecast = last.forecast;
    if (further) metrics.latencyMs = this.rate(Slot.LATENCY, further.latencyTotal[row], elapsedMs);
    if (this.namedCount > 0) metrics.named = this.namedRates(further?.namedTotal ?? [], row, elapsedMs);
    return metrics;
  }

  private namedRates(columns: Float64Array[], row: number, elapsedMs: number): number[] {
    return Array.from({ length: this.namedCount }, (_, column) =>
      this.rate(Slot.NAMED + column, columns[column]?.[row] ?? Number.NaN, elapsedMs),
    );
  }

  private rate(slot: number, total: number, elapsedMs: number): number {
    const { totals } = this.last;
    const rate = (total - totals[slot]) / elapsedMs;
    totals[slot] = total;
    return rate > 0 ? withoutNoise(rate, (2 * Number.EPSILON * total) / elapsedMs) : rate;
  }
}

function blankMetrics(): Metrics {
  const unknown = Number.NaN;
  return {
    nowMs: unknown,
    demand: unknown,
    usage: unknown,
    overloaded: unknown,
    meanReady: unknown,
    ready: 0,
    replicas: 0,
    backlog: unknown,
    latencyMs: unknown,
    named: [],
    forecast: undefined,
    nodes: undefined,
  };
}

/**
 * The difference of two large totals is off by their rounding error, which could tip a rate that
 * lies exactly on a threshold. So a rate within that error of a shorter decimal is that decimal.
 */
function withoutNoise(rate: number, error: number): number {
  let scale = 1;
  while (scale * error < 1e-4 && scale < 1e12) scale *= 1000;
  const rounded = Math.round(rate * scale) / scale;
  return Math.abs(rounded - rate) <= error ? rounded : rate;
}
