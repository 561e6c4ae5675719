import { SECOND_MS, type State } from '@cloudtick/kernel';

/** Demand this close above capacity is rounding error, not overload. */
const SLACK = 1 + 1e-9;

/** Hears how the time since the last change of rates was spent. */
export interface QueueWatcher {
  /** Nothing waited. */
  flowed(spanMs: number): void;
  /** The oldest request's wait moved in a straight line, while `dropRate` requests a second timed out. */
  queued(spanMs: number, fromWaitMs: number, toWaitMs: number, dropRate: number): void;
}

/**
 * A service's requests as a fluid, served in order of arrival: demand above capacity builds a
 * backlog, which drains later or is dropped once it has waited for the timeout. Totals advance only
 * when a rate changes, so reading them at any time, however often, changes nothing.
 */
export class FluidQueue {
  readonly flow;
  /** Where the last `walk` ended. */
  private readonly ahead = { oldest: 0, waitMs: 0, backlog: 0, dropped: 0 };

  constructor(
    state: State,
    private readonly timeoutMs: number,
  ) {
    this.flow = state.keep('flow', () => ({
      sinceMs: 0,
      demand: 0,
      capacity: 0,
      /** How long the oldest request has waited. */
      waitMs: 0,
      /** The rates at which the waiting requests came, oldest first. The last is `demand`. */
      arrivals: [{ fromMs: 0, rate: 0 }],
      /** This and the totals are in load x ms. */
      backlog: 0,
      demandTotal: 0,
      usageTotal: 0,
      overloadedTotal: 0,
      droppedTotal: 0,
      overloadedMs: 0,
    }));
  }

  get isOverloaded(): boolean {
    return this.flow.demand > this.flow.capacity * SLACK;
  }

  setRates(nowMs: number, demand: number, capacity: number, watcher?: QueueWatcher): void {
    const { flow } = this;
    const { oldest, waitMs, backlog, dropped } = this.walk(nowMs, watcher);
    const elapsedMs = nowMs - flow.sinceMs;
    flow.demandTotal += flow.demand * elapsedMs;
    flow.usageTotal = this.usageTotalAt(nowMs);
    if (this.isOverloaded) {
      flow.overloadedTotal += flow.demand * elapsedMs;
      flow.overloadedMs += elapsedMs;
    }
    flow.droppedTotal += dropped;
    flow.backlog = backlog;
    flow.waitMs = waitMs;
    if (oldest > 0) flow.arrivals.splice(0, oldest);
    if (waitMs === 0 && flow.arrivals.length === 1) flow.arrivals[0].rate = demand;
    else if (demand !== flow.demand) flow.arrivals.push({ fromMs: nowMs, rate: demand });
    flow.sinceMs = nowMs;
    flow.demand = demand;
    flow.capacity = capacity;
  }

  usageTotalAt(nowMs: number): number {
    const { flow } = this;
    return flow.usageTotal + Math.min(flow.demand, flow.capacity) * (nowMs - flow.sinceMs);
  }

  /** In requests. */
  backlogAt(nowMs: number, watcher?: QueueWatcher): number {
    return this.walk(nowMs, watcher).backlog / SECOND_MS;
  }

  /** Follows the head of the queue from the last change of rates up to `toMs`, without changing the queue. */
  private walk(toMs: number, watcher?: QueueWatcher) {
    const { ahead, timeoutMs } = this;
    const { arrivals, capacity, demand } = this.flow;
    let { sinceMs: nowMs, waitMs, backlog } = this.flow;
    let oldest = 0;
    let dropped = 0;
    while (nowMs < toMs) {
      const { rate } = arrivals[oldest];
      const isLatest = oldest === arrivals.length - 1;
      // How much longer requests went on coming at this rate, after the oldest one.
      const cohortMs = isLatest ? Infinity : arrivals[oldest + 1].fromMs - (nowMs - waitMs);
      if (!isLatest && (rate === 0 || cohortMs <= 0)) {
        waitMs = nowMs - arrivals[++oldest].fromMs;
        continue;
      }
      if (isLatest && (rate === 0 || (waitMs === 0 && !this.isOverloaded))) {
        watcher?.flowed(toMs - nowMs);
        waitMs = backlog = 0;
        break;
      }
      const dropRate = waitMs >= timeoutMs && rate > capacity ? rate - capacity : 0;
      // How many milliseconds' worth of arrivals leave the queue in each millisecond.
      const pace = dropRate > 0 ? 1 : capacity / rate;
      const limitMs = pace < 1 ? timeoutMs : 0;
      const toLimitMs = pace < 1 || (pace > 1 && isLatest) ? (limitMs - waitMs) / (1 - pace) : Infinity;
      const spanMs = Math.min(toMs - nowMs, toLimitMs, cohortMs / pace);
      const nextWaitMs = spanMs === toLimitMs ? limitMs : Math.max(0, waitMs + spanMs * (1 - pace));
      watcher?.queued(spanMs, waitMs, nextWaitMs, dropRate);
      dropped += dropRate * spanMs;
      backlog = Math.max(0, backlog + (demand - capacity - dropRate) * spanMs);
      waitMs = nextWaitMs;
      if (spanMs === cohortMs / pace) oldest++;
      nowMs = spanMs === toMs - nowMs ? toMs : nowMs + spanMs;
    }
    ahead.oldest = oldest;
    ahead.waitMs = waitMs;
    ahead.backlog = backlog;
    ahead.dropped = dropped;
    return ahead;
  }
}
