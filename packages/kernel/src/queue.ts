import type { State } from './state.ts';

/** First in, first out. */
export class Queue<T> {
  private readonly ring;

  constructor(state: State) {
    this.ring = state.keep('ring', () => ({ head: 0, size: 0, values: blanks<T>(16) }));
  }

  get size(): number {
    return this.ring.size;
  }

  get first(): T {
    return this.ring.values[this.ring.head];
  }

  /** The value `index` places behind the first. */
  at(index: number): T {
    const { values, head } = this.ring;
    return values[(head + index) & (values.length - 1)];
  }

  push(value: T): void {
    const { ring } = this;
    if (ring.size === ring.values.length) this.grow();
    ring.values[(ring.head + ring.size++) & (ring.values.length - 1)] = value;
  }

  shift(): T {
    const { ring } = this;
    const value = ring.values[ring.head];
    ring.head = (ring.head + 1) & (ring.values.length - 1);
    ring.size--;
    return value;
  }

  /** Removes the value at `index`, in time proportional to `index`. */
  removeAt(index: number): void {
    const { values, head } = this.ring;
    for (let at = index; at > 0; at--) values[(head + at) & (values.length - 1)] = this.at(at - 1);
    this.shift();
  }

  private grow(): void {
    const values = blanks<T>(2 * this.size);
    for (let index = 0; index < this.size; index++) values[index] = this.at(index);
    this.ring.values = values;
    this.ring.head = 0;
  }
}

function blanks<T>(length: number): T[] {
  return new Array(length).fill(undefined);
}
