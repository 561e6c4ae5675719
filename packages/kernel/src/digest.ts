import type { State } from './state.ts';

const TWO_TO_32 = 4_294_967_296;

/** A running 64-bit hash of whole numbers. It tells runs apart; it is no defence against forgery. */
export class Digest {
  private readonly hash;

  constructor(state: State) {
    this.hash = state.keep('hash', () => ({ low: 0x243f6a88, high: 0x13198a2e, timeMs: Number.NaN }));
  }

  /** Adds an event: when it happened, and two 32-bit numbers that say what it was. */
  add(timeMs: number, subject: number, detail: number): void {
    if (timeMs !== this.hash.timeMs) this.mixTime(timeMs);
    this.mix(subject, detail);
  }

  toString(): string {
    return [this.hash.low, this.hash.high].map((half) => (half >>> 0).toString(16).padStart(8, '0')).join('');
  }

  private readonly mixTime = (timeMs: number): void => {
    this.hash.timeMs = timeMs;
    this.mix(timeMs | 0, ~(timeMs / TWO_TO_32));
  };

  private readonly mix = (first: number, second: number): void => {
    const { hash } = this;
    const low = stir(hash.low, first);
    const high = stir(hash.high, second);
    hash.low = (low + high) | 0;
    hash.high = low;
  };
}

/** Folds `word` into `hash`. For any one hash, no two words give the same result. */
export function stir(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return product ^ (product >>> 15);
}
