import { DAY_MS, type State } from '@cloudtick/kernel';

/** The correction moves by a factor of e when this long's allowance of overload is over- or underspent. */
const PATIENCE_MS = 5 * DAY_MS;
/** It is less patient while there is little to go by. */
const FIRST_PATIENCE_MS = 0.1 * DAY_MS;
const PATIENCE_GROWTH = 0.3;
/** One overload that no margin would have met must not make it wasteful for weeks. */
const MOST_LOG_CORRECTION = 3.2;
const LEAST_LOG_CORRECTION = -2.5;
/** The risk is a limit and overloads come in lumps, so it aims at this share of it. */
const AIM = 0.85;
const MEMORY_MS = 7 * DAY_MS;

/**
 * What a unit of overloaded demand is worth, in units of spare capacity. One price for all times puts
 * the margin where it prevents most, and it is corrected until the overloaded share meets the risk.
 */
export class RiskPrice {
  private readonly record;

  constructor(
    state: State,
    private readonly risk: number,
  ) {
    this.record = state.keep('record', () => ({ elapsedMs: 0, meanDemand: 0, meanSpread: 0, logCorrection: 0 }));
  }

  observe(elapsedMs: number, demand: number, overloaded: number, spread: number): void {
    const { record, risk } = this;
    record.elapsedMs += elapsedMs;
    const weight = Math.min(1, elapsedMs / Math.min(record.elapsedMs, MEMORY_MS));
    record.meanDemand += weight * (demand - record.meanDemand);
    record.meanSpread += weight * (spread - record.meanSpread);
    if (record.meanDemand === 0) return;
    const overspent = (overloaded - AIM * risk * demand) / (risk * record.meanDemand);
    const patienceMs = Math.min(PATIENCE_MS, FIRST_PATIENCE_MS + PATIENCE_GROWTH * record.elapsedMs);
    const corrected = record.logCorrection + (overspent * elapsedMs) / patienceMs;
    record.logCorrection = Math.max(LEAST_LOG_CORRECTION, Math.min(MOST_LOG_CORRECTION, corrected));
  }

  get meanSpread(): number {
    return this.record.meanSpread;
  }

  /** If errors fell off exponentially, one spread at a time, the uncorrected price would meet the risk. */
  get price(): number {
    const { meanDemand, meanSpread, logCorrection } = this.record;
    return meanDemand > 0 ? (Math.exp(logCorrection) * meanSpread) / (this.risk * meanDemand) : 0;
  }
}
