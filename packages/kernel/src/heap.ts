import type { State } from './state.ts';
import { reserve } from './table.ts';

/** Whole numbers by rising key; of two with one key, the smaller number comes first. */
export class Heap {
  private readonly entries;

  constructor(state: State) {
    this.entries = state.keep('entries', () => ({
      count: 0,
      key: new Float64Array(64),
      value: new Int32Array(64),
    }));
  }

  get size(): number {
    return this.entries.count;
  }

  /** Infinite when empty. */
  get topKey(): number {
    return this.entries.count === 0 ? Infinity : this.entries.key[0];
  }

  get top(): number {
    return this.entries.value[0];
  }

  push(newKey: number, newValue: number): void {
    const { entries } = this;
    if (entries.count === entries.key.length) reserve(entries, entries.count + 1);
    const { key, value } = entries;
    let at = entries.count++;
    while (at > 0) {
      const parent = (at - 1) >> 1;
      if (precedes(key[parent], value[parent], newKey, newValue)) break;
      key[at] = key[parent];
      value[at] = value[parent];
      at = parent;
    }
    key[at] = newKey;
    value[at] = newValue;
  }

  pop(): number {
    const { key, value } = this.entries;
    const top = value[0];
    const size = --this.entries.count;
    const lastKey = key[size];
    const lastValue = value[size];
    let at = 0;
    for (let child = 1; child < size; child = 2 * at + 1) {
      // At child + 1 === size this looks at the entry being sifted, which ends the loop if it wins.
      child += precedes(key[child + 1], value[child + 1], key[child], value[child]);
      if (!precedes(key[child], value[child], lastKey, lastValue)) break;
      key[at] = key[child];
      value[at] = value[child];
      at = child;
    }
    key[at] = lastKey;
    value[at] = lastValue;
    return top;
  }
}

/** 1 or 0, worked out without a branch because the outcome is a coin toss to the processor. */
function precedes(key: number, value: number, otherKey: number, otherValue: number): number {
  return +(key < otherKey) | (+(key === otherKey) & +(value < otherValue));
}
