import type { State } from './state.ts';

const TWO_TO_32 = 4_294_967_296;

/** A running 64-bit hash of whole numbers. It tells runs apart; it is no defence against forgery. */
export class Digest {
  private readonly lanes: Int32Array;

  constructor(state: State) {
    this.lanes = state.keep('lanes', () => Int32Array.of(0x243f6a88, 0x13198a2e));
  }

  /** Adds an event: when it happened, and two 32-bit numbers that say what it was. */
  add(timeMs: number, subject: number, detail: number): void {
    const { lanes } = this;
    const low = stir(stir(lanes[0], timeMs | 0), subject);
    const high = stir(stir(lanes[1], (timeMs / TWO_TO_32) | 0), detail);
    lanes[0] = low + high;
    lanes[1] = stir(high, low);
  }

  toString(): string {
    return Array.from(this.lanes, (lane) => (lane >>> 0).toString(16).padStart(8, '0')).join('');
  }
}

/** Folds `word` into `hash`. For any one hash, no two words give the same result. */
export function stir(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return product ^ (product >>> 15);
}
