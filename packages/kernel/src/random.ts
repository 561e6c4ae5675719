import { stir } from './digest.ts';
import { State } from './state.ts';

const TWO_TO_32 = 4_294_967_296;

/**
 * A stream of random numbers, keyed by seed, purpose and entity. Streams are independent, so what
 * one purpose draws never shifts what another gets. Give it a `state` if it lives across ticks.
 */
export class Random {
  private readonly cursor: Int32Array;

  constructor(seed: number, purpose: string, entity = 0, state = new State()) {
    this.cursor = state.keep('cursor', () => Int32Array.of(streamKey(seed, purpose), entity, 0));
  }

  /** Uniform on (0, 1). */
  next(): number {
    const { cursor } = this;
    return drawAt(cursor[0], cursor[1], cursor[2]++);
  }

  uniform(low: number, high: number): number {
    return low + (high - low) * this.next();
  }

  /** Uniform on the whole numbers from `low` to `high`, both included. */
  integer(low: number, high: number): number {
    return low + Math.floor((high - low + 1) * this.next());
  }

  /** Shuffles in place. */
  shuffle<Values extends number[] | Int32Array | Float64Array>(values: Values): Values {
    for (let last = values.length - 1; last > 0; last--) {
      const other = this.integer(0, last);
      const value = values[last];
      values[last] = values[other];
      values[other] = value;
    }
    return values;
  }

  exponential(mean: number): number {
    return -mean * Math.log(this.next());
  }

  normal(mean = 0, deviation = 1): number {
    const radius = Math.sqrt(-2 * Math.log(this.next()));
    return mean + deviation * radius * Math.cos(2 * Math.PI * this.next());
  }
}

/** Turns a uniform draw into an index, with these odds. */
export function weightedChoice(weights: readonly number[]): (uniform: number) => number {
  let total = 0;
  const upTo = weights.map((weight) => {
    total += weight;
    return total;
  });
  return (uniform) => {
    let low = 0;
    for (let high = upTo.length - 1; low < high; ) {
      const middle = (low + high) >> 1;
      if (uniform * total < upTo[middle]) high = middle;
      else low = middle + 1;
    }
    return low;
  };
}

export function streamKey(seed: number, purpose: string): number {
  let key = stir(stir(0x6a09e667, seed | 0), (seed / TWO_TO_32) | 0);
  for (let at = 0; at < purpose.length; at++) key = stir(key, purpose.charCodeAt(at));
  return key;
}

/** Draw number `index` of an entity's stream, uniform on (0, 1), with no state to keep. */
export function drawAt(key: number, entity: number, index: number): number {
  const stream = scramble(scramble(entity) ^ key);
  return ((scramble(scramble(index + stream) ^ stream ^ key) >>> 0) + 0.5) / TWO_TO_32;
}

function scramble(word: number): number {
  let bits = Math.imul(word ^ (word >>> 16), 0x7feb352d);
  bits = Math.imul(bits ^ (bits >>> 15), 0x846ca68b);
  return bits ^ (bits >>> 16);
}
