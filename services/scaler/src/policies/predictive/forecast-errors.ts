import type { State } from '@cloudtick/kernel';
import { ErrorTail } from './error-tail.ts';

/** An error of this many spreads counts half as noise and half as a burst. */
const BURST_SPREADS = 3;
/** What is believed of the noise before any error has been seen counts for this many. */
const PRIOR_WEIGHT = 20;

/**
 * How far demand has come in above its forecast. Noise grows and shrinks with the forecast's spread:
 * the distance from its median to its upper quantile. A burst does not, so it is kept at its own size.
 * In spreads, one that came out of a calm would call for an absurd margin at every busy time.
 */
export class ForecastErrors {
  private readonly noise: ErrorTail;
  private readonly bursts: ErrorTail;

  constructor(
    state: State,
    /** What one replica serves. */
    private readonly replicaCapacity: number,
  ) {
    this.noise = new ErrorTail(state.part('noise'), PRIOR_WEIGHT);
    this.bursts = new ErrorTail(state.part('bursts'), 0);
  }

  add(error: number, spread: number, weight: number): void {
    const size = error / (BURST_SPREADS * spread);
    const noiseShare = 1 / (1 + size * size * size * size);
    this.noise.add(error / spread, weight, noiseShare);
    this.bursts.add(error / this.replicaCapacity, weight, 1 - noiseShare);
  }

  /** The demand that is expected to meet an overload, if `median` is forecast and `capacity` is ready. */
  overloaded(median: number, spread: number, capacity: number): number {
    return (
      this.noise.overloaded(median, spread, capacity) + this.bursts.overloaded(median, this.replicaCapacity, capacity)
    );
  }
}
