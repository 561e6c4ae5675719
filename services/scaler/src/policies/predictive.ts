import { Queue } from '@cloudtick/kernel';
import type { Forecast } from '@cloudtick/protocol';
import { roundUp } from '@cloudtick/scenario';
import * as z from 'zod';
import { type Decision, defineScaler, type Metrics, type ScalingContext, type ScalingPolicy } from '../policy.ts';
import { Ceiling } from './predictive/ceiling.ts';
import { ForecastErrors } from './predictive/forecast-errors.ts';
import { RiskPrice } from './predictive/risk-price.ts';

/** A forecast's spread is itself an estimate, so this much of it is replaced by the usual spread. */
const USUAL_SPREAD_SHARE = 0.2;
/** In replicas. */
const LEAST_SPREAD = 0.02;
/** Saturated CPU hides how much more was wanted, so demand is then taken to be this many times what shows. */
const SATURATED_FACTOR = 1.5;

export const predictive = defineScaler({
  name: 'predictive',
  description:
    'Orders replicas one start-up time ahead of forecast demand, with the cheapest margin that meets the risk, and never has fewer than demand needs now.',
  params: z.strictObject({
    risk: z.number().gt(0).max(0.5).default(0.01).describe('The share of requests that may meet an overload.'),
  }),
  horizonMs: (_params, { startupMs, tickMs }) => startupMs + tickMs,
  create: ({ risk }, context) => new Predictive(risk, context),
});

/** What demand is expected to be at `dueMs`, kept until it can be scored. */
interface Outlook {
  median: number;
  spread: number;
  /** The replicas that the highest demand so far needed. */
  peakReplicas: number;
  dueMs: number;
  tail: 'withinStep' | 'acrossSteps';
}

class Predictive implements ScalingPolicy {
  /** Demand strays from its present rate within a forecast step, and from the forecast in later steps. */
  private readonly tails: Record<Outlook['tail'], ForecastErrors>;
  private readonly ceiling: Ceiling;
  private readonly price: RiskPrice;
  private readonly outlooks: Queue<Outlook>;
  private readonly memory;

  constructor(
    risk: number,
    private readonly context: ScalingContext,
  ) {
    const { state, target } = context;
    this.tails = {
      withinStep: new ForecastErrors(state.part('within'), target.capacity),
      acrossSteps: new ForecastErrors(state.part('across'), target.capacity),
    };
    this.ceiling = new Ceiling(state.part('ceiling'));
    this.price = new RiskPrice(state.part('price'), risk);
    this.outlooks = new Queue(state.part('outlooks'));
    this.memory = state.keep('memory', () => ({
      lastMs: 0,
      /** The replicas for each step of the forecast that starts then. */
      plannedFromMs: Number.NaN,
      planned: [] as number[],
      /** The replicas for the present step, kept until the time that they were ordered for. */
      held: 0,
      heldUntilMs: 0,
    }));
  }

  decide({ nowMs, demand: seen, overloaded, forecast }: Metrics): Decision {
    const { target, tickMs, saturates } = this.context;
    const isSaturated = saturates && overloaded > 0;
    const demand = isSaturated ? SATURATED_FACTOR * seen : seen;
    const floor = roundUp(demand / target.capacity);
    const reactive = isSaturated ? 'saturated, so demand is higher than it shows' : 'current demand';
    if (!forecast) return { replicas: floor, reason: reactive, inputs: { demand } };
    this.learn(nowMs, demand, overloaded, forecast);

    // What is ordered now is ready after the start-up time, and must do until the next order is.
    const dueMs = nowMs + target.startupMs + tickMs;
    const steps = Math.min(forecast.count, Math.ceil((dueMs - forecast.startMs) / forecast.stepMs));
    const spread = this.spreadOf(forecast, Math.max(0, steps - 1));
    const median = steps > 0 ? forecast.median[steps - 1] : demand;
    const outlook: Outlook = {
      median,
      spread,
      peakReplicas: this.peakReplicas,
      dueMs,
      tail: steps > 0 ? 'acrossSteps' : 'withinStep',
    };
    this.outlooks.push(outlook);
    const wanted = Math.max(this.forPresentStep(nowMs, outlook), this.forLaterSteps(forecast, steps));
    return {
      replicas: Math.max(floor, wanted),
      reason: wanted > floor ? 'forecast demand and a margin' : reactive,
      inputs: { demand, forecast: median, margin: Math.max(0, wanted * target.capacity - median) },
    };
  }

  private forPresentStep(nowMs: number, { median, spread, dueMs, tail }: Outlook): number {
    const { memory } = this;
    if (nowMs >= memory.heldUntilMs) memory.held = 0;
    const replicas = tail === 'withinStep' ? this.cheapest(this.tails.withinStep, median, spread) : -1;
    if (replicas >= memory.held) {
      memory.held = replicas;
      memory.heldUntilMs = dueMs;
    }
    return memory.held;
  }

  private forLaterSteps(forecast: Forecast, steps: number): number {
    const { memory } = this;
    if (memory.plannedFromMs !== forecast.startMs) {
      memory.plannedFromMs = forecast.startMs;
      memory.planned = [];
    }
    let replicas = 0;
    for (let step = 0; step < steps; step++) {
      memory.planned[step] ??= this.cheapest(
        this.tails.acrossSteps,
        forecast.median[step],
        this.spreadOf(forecast, step),
      );
      replicas = Math.max(replicas, memory.planned[step]);
    }
    return replicas;
  }

  /** The number of replicas at which their cost and the price of the overload left add up to least. */
  private cheapest(tail: ForecastErrors, median: number, spread: number): number {
    const { capacity } = this.context.target;
    const { price } = this.price;
    const { peakReplicas } = this;
    const least = roundUp(median / capacity);
    const leastStride = Math.max(1, Math.floor(spread / capacity / 16));
    let best = least;
    let leastCost = Infinity;
    for (let replicas = least; replicas * capacity < leastCost; ) {
      const belief = least <= peakReplicas && replicas >= peakReplicas ? this.ceiling.belief : 1;
      const cost = replicas * capacity + price * belief * tail.overloaded(median, spread, replicas * capacity);
      if (cost < leastCost) {
        best = replicas;
        leastCost = cost;
      }
      const next = replicas + Math.max(leastStride, (replicas - least) >> 4);
      replicas = replicas < peakReplicas ? Math.min(next, peakReplicas) : next;
    }
    return best;
  }

  private learn(nowMs: number, demand: number, overloaded: number, forecast: Forecast): void {
    const { outlooks, memory } = this;
    const { target, delayMs } = this.context;
    const elapsedMs = nowMs - memory.lastMs;
    memory.lastMs = nowMs;
    // Several ticks score one step's forecast, and together they count as one error.
    const shareOfStep = Math.min(1, elapsedMs / Math.min(forecast.stepMs, target.startupMs + elapsedMs));
    while (outlooks.size > 0 && outlooks.first.dueMs <= nowMs - delayMs) {
      const { median, spread, peakReplicas, tail } = outlooks.shift();
      const errors = this.tails[tail];
      if (tail === 'acrossSteps') {
        const peak = peakReplicas * target.capacity;
        // Demand that passes the peak is about as large as that.
        const chance = errors.overloaded(median, spread, peak) / Math.max(peak, median, target.capacity);
        this.ceiling.score(shareOfStep * Math.min(1, chance), demand > peak ? shareOfStep : 0);
      }
      errors.add(demand - median, spread, tail === 'withinStep' ? 1 : shareOfStep);
    }
    this.ceiling.observe(nowMs, demand);
    this.price.observe(
      elapsedMs,
      demand,
      overloaded,
      Math.max(forecast.upper[0] - forecast.median[0], this.leastSpread),
    );
  }

  private spreadOf({ median, upper }: Forecast, step: number): number {
    const own = upper[step] - median[step];
    return Math.max(own + USUAL_SPREAD_SHARE * (this.price.meanSpread - own), this.leastSpread);
  }

  private get peakReplicas(): number {
    return roundUp(this.ceiling.peak / this.context.target.capacity);
  }

  private get leastSpread(): number {
    return LEAST_SPREAD * this.context.target.capacity;
  }
}
