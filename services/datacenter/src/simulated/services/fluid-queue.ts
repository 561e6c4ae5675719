import { SECOND_MS, type State } from '@cloudtick/kernel';

/** Demand this close above capacity is rounding error, not overload. */
const SLACK = 1 + 1e-9;

/**
 * A service's requests as a fluid: demand above capacity builds a backlog, which drains later or is
 * dropped once it would wait past the timeout. Totals advance only when a rate changes, so reading
 * them at any time, however often, changes nothing.
 */
export class FluidQueue {
  readonly flow;

  constructor(
    state: State,
    private readonly timeoutMs: number,
  ) {
    this.flow = state.keep('flow', () => ({
      sinceMs: 0,
      demand: 0,
      capacity: 0,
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

  setRates(nowMs: number, demand: number, capacity: number): void {
    const { flow } = this;
    const unserved = this.unservedAt(nowMs);
    flow.demandTotal = this.demandTotalAt(nowMs);
    flow.usageTotal = this.usageTotalAt(nowMs);
    flow.overloadedTotal = this.overloadedTotalAt(nowMs);
    if (this.isOverloaded) flow.overloadedMs += nowMs - flow.sinceMs;
    flow.backlog = Math.min(unserved, flow.capacity * this.timeoutMs);
    flow.droppedTotal += unserved - flow.backlog;
    flow.sinceMs = nowMs;
    flow.demand = demand;
    flow.capacity = capacity;
  }

  demandTotalAt(nowMs: number): number {
    const { flow } = this;
    return flow.demandTotal + flow.demand * (nowMs - flow.sinceMs);
  }

  usageTotalAt(nowMs: number): number {
    const { flow } = this;
    return flow.usageTotal + Math.min(flow.demand, flow.capacity) * (nowMs - flow.sinceMs);
  }

  overloadedTotalAt(nowMs: number): number {
    const { flow } = this;
    return flow.overloadedTotal + (this.isOverloaded ? flow.demand * (nowMs - flow.sinceMs) : 0);
  }

  /** In requests. */
  backlogAt(nowMs: number): number {
    return Math.min(this.unservedAt(nowMs), this.flow.capacity * this.timeoutMs) / SECOND_MS;
  }

  private unservedAt(nowMs: number): number {
    const { flow } = this;
    return Math.max(0, flow.backlog + (flow.demand - flow.capacity) * (nowMs - flow.sinceMs));
  }
}
