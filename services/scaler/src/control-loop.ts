import { NEVER, nextMultiple, RunError, type State } from '@cloudtick/kernel';
import type { Forecast, ScalingDecision, TargetReadings } from '@cloudtick/protocol';
import { ownKeys, scalerBlock, type Target } from '@cloudtick/scenario';
import type { Metrics, ScalerDefinition, ScalingPolicy } from './policy.ts';

/** One target and its policy: turns totals into rates, and the policy's wish into a bounded decision. */
export class ControlLoop {
  private readonly policy: ScalingPolicy;
  private readonly periodMs: number;
  private readonly last;
  private readonly metrics: Metrics;

  constructor(
    state: State,
    private readonly index: number,
    private readonly target: Target,
    definition: ScalerDefinition,
    tickMs: number,
  ) {
    const params = definition.params.parse(ownKeys(target.scaler, scalerBlock));
    this.policy = definition.create(params, { target, tickMs, state: state.part('policy') });
    this.periodMs = this.policy.periodMs ?? tickMs;
    this.last = state.keep('last', () => ({
      demandTotal: 0,
      usageTotal: 0,
      overloadedTotal: 0,
      readyTotal: 0,
      reason: '',
    }));
    this.metrics = state.keep('metrics', () => ({
      nowMs: 0,
      demand: 0,
      usage: 0,
      overloaded: 0,
      meanReady: 0,
      ready: 0,
      replicas: 0,
      backlog: 0,
      forecast: undefined,
    }));
  }

  get wakeMs(): number {
    const wakeMs = nextMultiple(this.metrics.nowMs, this.periodMs);
    return wakeMs < this.target.endMs ? wakeMs : NEVER;
  }

  takeForecast(forecast: Forecast): void {
    this.metrics.forecast = forecast;
  }

  /** Returns a decision if it is worth logging. */
  turn(nowMs: number, readings: TargetReadings, row: number): ScalingDecision | undefined {
    const { target, last, metrics } = this;
    this.measure(nowMs, readings, row);
    const { replicas: wanted, reason: cause, inputs = {} } = this.policy.decide(metrics);
    if (!Number.isInteger(wanted) && wanted !== Infinity) {
      throw new RunError(`The scaler "${target.scaler.policy}" asked for ${wanted} replicas of ${target.name}.`);
    }
    const to = Math.max(target.min, Math.min(target.max, wanted));
    const reason = to === wanted ? cause : `${cause}; held at the ${to < wanted ? 'maximum' : 'minimum'}`;
    if (to === metrics.replicas && reason === last.reason) return undefined;
    last.reason = reason;
    return { timeMs: nowMs, target: this.index, from: metrics.replicas, to, reason, inputs };
  }

  private measure(nowMs: number, readings: TargetReadings, row: number): void {
    const { last, metrics } = this;
    const elapsedMs = nowMs - metrics.nowMs;
    metrics.nowMs = nowMs;
    metrics.demand = (readings.demandTotal[row] - last.demandTotal) / elapsedMs;
    metrics.usage = (readings.usageTotal[row] - last.usageTotal) / elapsedMs;
    metrics.overloaded = (readings.overloadedTotal[row] - last.overloadedTotal) / elapsedMs;
    metrics.meanReady = (readings.readyTotal[row] - last.readyTotal) / elapsedMs;
    metrics.ready = readings.ready[row];
    metrics.replicas = readings.replicas[row];
    metrics.backlog = readings.backlog[row];
    last.demandTotal = readings.demandTotal[row];
    last.usageTotal = readings.usageTotal[row];
    last.overloadedTotal = readings.overloadedTotal[row];
    last.readyTotal = readings.readyTotal[row];
  }
}
