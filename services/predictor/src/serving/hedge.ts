import type { State } from '@cloudtick/kernel';

/** The shares of a model's predicted change that are tried. */
const SHARES = [1, 0.75, 0.5, 0.25, 0];
const MEMORY_STEPS = 300;
/** A share whose error is 1% above the best gets 1/e of its weight. */
const SHARPNESS = 100;

/**
 * Guards against a series that stops behaving as it did in training. It scores the model's predicted
 * change at several strengths, and leans towards the last value for as long as that does better.
 */
export class Hedge {
  private readonly errors: Float64Array;

  constructor(state: State) {
    this.errors = state.keep('hedge', () => new Float64Array(SHARES.length));
  }

  /** The share of the predicted change to believe. */
  get trust(): number {
    const { errors } = this;
    const least = Math.min(...errors);
    if (errors[0] === least) return 1;
    let trust = 0;
    let total = 0;
    for (let at = 0; at < SHARES.length; at++) {
      const weight = errors[at] === least ? 1 : Math.exp(SHARPNESS * (1 - errors[at] / least));
      trust += weight * SHARES[at];
      total += weight;
    }
    return trust / total;
  }

  record(predictedChange: number, trueChange: number): void {
    const { errors } = this;
    for (let at = 0; at < SHARES.length; at++) {
      errors[at] += (Math.abs(trueChange - SHARES[at] * predictedChange) - errors[at]) / MEMORY_STEPS;
    }
  }
}
