import type { State } from '@cloudtick/kernel';

/** Waits within about 2% of each other share a bin. */
const BINS_PER_E = 48;

/** Requests, and the sum of their waits, by bin. */
type Bins = Map<number, { requests: number; waitMs: number }>;

/** The chance that an exponential service time, after a fixed wait, ends later than `limitMs`. */
export function lateAfterFixed(waitMs: number, serviceMs: number, limitMs: number): number {
  return limitMs <= waitMs ? 1 : Math.exp((waitMs - limitMs) / serviceMs);
}

/** The same after a wait that is exponential too. */
export function lateAfterRandom(meanWaitMs: number, serviceMs: number, limitMs: number): number {
  const unqueued = Math.exp(-limitMs / serviceMs);
  if (Math.abs(meanWaitMs - serviceMs) < 1e-6 * serviceMs) return unqueued * (1 + limitMs / serviceMs);
  return (meanWaitMs * Math.exp(-limitMs / meanWaitMs) - serviceMs * unqueued) / (meanWaitMs - serviceMs);
}

/**
 * The latencies of served requests. Only their waits are recorded, each as a fixed or an exponential
 * one; the service time is added when the distribution is read, so recording stays cheap.
 */
export class LatencyDistribution {
  private readonly data;

  constructor(
    state: State,
    private readonly serviceMs: number,
  ) {
    this.data = state.keep('data', () => ({
      requests: 0,
      waitMs: 0,
      fixed: new Map() as Bins,
      random: new Map() as Bins,
    }));
  }

  get meanMs(): number {
    return this.serviceMs + this.data.waitMs / this.data.requests;
  }

  add(kind: 'fixed' | 'random', requests: number, waitMs: number): void {
    if (requests === 0) return;
    const { data } = this;
    const key = Math.floor(BINS_PER_E * Math.log1p((100 * waitMs) / this.serviceMs));
    const bin = data[kind].get(key);
    if (bin) {
      bin.requests += requests;
      bin.waitMs += requests * waitMs;
    } else data[kind].set(key, { requests, waitMs: requests * waitMs });
    data.requests += requests;
    data.waitMs += requests * waitMs;
  }

  requestsLaterThan(limitMs: number): number {
    const { data, serviceMs } = this;
    let late = 0;
    for (const { requests, waitMs } of data.fixed.values())
      late += requests * lateAfterFixed(waitMs / requests, serviceMs, limitMs);
    for (const { requests, waitMs } of data.random.values())
      late += requests * lateAfterRandom(waitMs / requests, serviceMs, limitMs);
    return late;
  }

  quantileMs(share: number): number {
    const allowed = (1 - share) * this.data.requests;
    if (allowed === 0) return Number.NaN;
    let low = 0;
    let high = this.serviceMs;
    while (this.requestsLaterThan(high) > allowed) [low, high] = [high, 2 * high];
    for (let halvings = 0; halvings < 20; halvings++) {
      const middle = (low + high) / 2;
      if (this.requestsLaterThan(middle) > allowed) low = middle;
      else high = middle;
    }
    return (low + high) / 2;
  }
}
