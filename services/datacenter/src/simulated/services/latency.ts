import { SECOND_MS, type State } from '@cloudtick/kernel';
import type { Latency } from '@cloudtick/protocol';
import type { Service } from '@cloudtick/scenario';
import { chanceOfWaiting } from './erlang.ts';
import type { FluidQueue, QueueWatcher } from './fluid-queue.ts';
import { LatencyDistribution, lateAfterFixed, lateAfterRandom } from './latency-distribution.ts';

/** A stretch over which the wait changes is recorded as up to this many steps. */
const MOST_SLICES = 64;

/**
 * At full load the queue wanders like a reflected random walk, and never reaches the endless mean of
 * the steady state. Over a time with n arrivals its mean is this times the root of n.
 */
const WANDER = 0.75;

/** Latency as the wait behind the backlog, the random wait of an M/M/c queue, and the service time. */
export class LatencyMeter implements QueueWatcher {
  private readonly distribution: LatencyDistribution;
  private readonly data;
  /** Adds up mean latency over time, for a look ahead that records nothing. */
  private readonly glance = {
    total: 0,
    flowed: (spanMs: number) => {
      this.glance.total += spanMs * (this.serviceMs + this.data.waitChance * this.data.randomWaitMs);
    },
    queued: (spanMs: number, fromWaitMs: number, toWaitMs: number) => {
      this.glance.total += spanMs * (this.serviceMs + this.waitBehind((fromWaitMs + toWaitMs) / 2));
    },
  };

  constructor(
    state: State,
    private readonly queue: FluidQueue,
    private readonly service: Pick<Service, 'slo' | 'timeout'>,
    private readonly serviceMs: number,
    /** How long a rate of demand usually holds. */
    private readonly stepMs: number,
  ) {
    this.distribution = new LatencyDistribution(state.part('distribution'), serviceMs);
    this.data = state.keep('data', () => ({ waitChance: 0, randomWaitMs: 0, total: 0, outsideMs: 0 }));
  }

  /** The integral of mean latency over time, in ms x ms. */
  totalAt(nowMs: number): number {
    this.glance.total = this.data.total;
    this.queue.backlogAt(nowMs, this.glance);
    return this.glance.total;
  }

  /** Call it just before the queue's rates change. Returns the mean latency since they last did. */
  close(nowMs: number): number {
    const before = this.data.total;
    this.data.total = this.totalAt(nowMs);
    return (this.data.total - before) / (nowMs - this.queue.flow.sinceMs);
  }

  /** Call it just after. */
  open(): void {
    const { data } = this;
    const { demand, capacity } = this.queue.flow;
    const servers = Math.max(1, (capacity * this.serviceMs) / SECOND_MS);
    const steadyMs = SECOND_MS / Math.abs(capacity - demand);
    const wanderingMs = (SECOND_MS * WANDER * Math.sqrt((demand * this.stepMs) / SECOND_MS)) / capacity;
    const isIdle = demand === 0 || capacity === 0;
    data.waitChance = isIdle ? 0 : chanceOfWaiting(servers, demand / capacity);
    data.randomWaitMs = isIdle ? 0 : Math.min(steadyMs, wanderingMs, this.service.timeout / 2);
  }

  flowed(spanMs: number): void {
    const { data, distribution, serviceMs } = this;
    const { waitChance, randomWaitMs } = data;
    const requests = (this.queue.flow.demand * spanMs) / SECOND_MS;
    distribution.add('fixed', requests * (1 - waitChance), 0);
    distribution.add('random', requests * waitChance, randomWaitMs);
    const { slo } = this.service;
    if (!slo || requests === 0) return;
    const late =
      (1 - waitChance) * lateAfterFixed(0, serviceMs, slo.latency) +
      waitChance * lateAfterRandom(randomWaitMs, serviceMs, slo.latency);
    if (late > 1 - slo.share) data.outsideMs += spanMs;
  }

  queued(spanMs: number, fromWaitMs: number, toWaitMs: number, dropRate: number): void {
    const { serviceMs } = this;
    const { slo } = this.service;
    const { capacity } = this.queue.flow;
    const slices = Math.min(MOST_SLICES, 1 + Math.floor((4 * Math.abs(toWaitMs - fromWaitMs)) / serviceMs));
    const droppedShare = dropRate > 0 ? dropRate / (dropRate + capacity) : 0;
    for (let slice = 0; slice < slices; slice++) {
      const waitMs = this.waitBehind(fromWaitMs + ((slice + 0.5) / slices) * (toWaitMs - fromWaitMs));
      this.distribution.add('fixed', (capacity * spanMs) / slices / SECOND_MS, waitMs);
      if (!slo) continue;
      const late = droppedShare + (1 - droppedShare) * lateAfterFixed(waitMs, serviceMs, slo.latency);
      if (late > 1 - slo.share) this.data.outsideMs += spanMs / slices;
    }
  }

  report(): Latency {
    const { distribution } = this;
    const { slo } = this.service;
    return {
      meanMs: distribution.meanMs,
      p50Ms: distribution.quantileMs(0.5),
      p95Ms: distribution.quantileMs(0.95),
      p99Ms: distribution.quantileMs(0.99),
      slowRequests: slo ? distribution.requestsLaterThan(slo.latency) : 0,
      outsideMs: this.data.outsideMs,
    };
  }

  private waitBehind(backlogWaitMs: number): number {
    return Math.min(this.service.timeout, backlogWaitMs + this.data.randomWaitMs);
  }
}
