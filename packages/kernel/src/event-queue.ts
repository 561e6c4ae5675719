import { Heap } from './heap.ts';
import type { State } from './state.ts';
import { reserve } from './table.ts';

const BUCKET_MS = 1024;
const BUCKETS = 16_384;
const NONE = -1;

/**
 * Events, each a time and a whole number, in the total order of (time, number).
 *
 * The coming hours lie unsorted on a wheel of one-second buckets, and only the bucket that is next
 * gets sorted, so the cost of an event hardly depends on how many are pending. An event cannot be
 * cancelled: its owner recognises it as stale when it comes.
 */
export class EventQueue {
  /** Everything before `wheel.fromMs`. */
  private readonly near: Heap;
  /** What lay beyond the wheel's reach when it was added. */
  private readonly far: Heap;
  private readonly wheel;
  private readonly links;

  constructor(state: State) {
    this.near = new Heap(state.part('near'));
    this.far = new Heap(state.part('far'));
    this.wheel = state.keep('wheel', () => ({
      fromMs: 0,
      fromBucket: 0,
      size: 0,
      head: new Int32Array(BUCKETS).fill(NONE),
      occupied: new Int32Array(BUCKETS / 32),
    }));
    this.links = state.keep('links', () => ({
      count: 0,
      free: NONE,
      timeMs: new Float64Array(64),
      value: new Int32Array(64),
      next: new Int32Array(64),
    }));
  }

  add(timeMs: number, value: number): void {
    const { wheel, links } = this;
    const aheadMs = timeMs - wheel.fromMs;
    if (aheadMs < 0) this.near.push(timeMs, value);
    else if (aheadMs >= BUCKETS * BUCKET_MS) this.far.push(timeMs, value);
    else {
      let link = links.free;
      if (link !== NONE) links.free = links.next[link];
      else {
        link = links.count++;
        if (link === links.next.length) reserve(links, link + 1);
      }
      const bucket = (wheel.fromBucket + ((aheadMs / BUCKET_MS) | 0)) & (BUCKETS - 1);
      links.timeMs[link] = timeMs;
      links.value[link] = value;
      links.next[link] = wheel.head[bucket];
      wheel.head[bucket] = link;
      wheel.occupied[bucket >> 5] |= 1 << bucket;
      wheel.size++;
    }
  }

  /**
   * The time of the first event, or `limitMs` if that is sooner. The wheel turns no further than
   * the answer, so pass the time of the next other thing that may add events.
   */
  nextMs(limitMs: number): number {
    if (this.near.size === 0 && this.wheel.fromMs <= limitMs) this.openNextBucket(limitMs);
    const firstMs = this.near.topKey;
    return Math.min(firstMs, limitMs);
  }

  /** Whether an event is due at the time that `nextMs` last gave. */
  isDue(nowMs: number): boolean {
    return this.near.topKey <= nowMs;
  }

  /** Removes an event that is due, and returns its number. */
  pop(): number {
    return this.near.pop();
  }

  private openNextBucket(limitMs: number): void {
    const { wheel, links, near, far } = this;
    const boundMs = Math.min(far.topKey, limitMs);
    let skip = wheel.size > 0 ? this.emptyBucketsAhead() : Infinity;
    if (boundMs < wheel.fromMs + skip * BUCKET_MS) skip = Math.floor((boundMs - wheel.fromMs) / BUCKET_MS);
    if (skip === Infinity) return;
    const bucket = (wheel.fromBucket + skip) & (BUCKETS - 1);
    wheel.fromMs += (skip + 1) * BUCKET_MS;
    wheel.fromBucket = (bucket + 1) & (BUCKETS - 1);

    for (let link = wheel.head[bucket]; link !== NONE; wheel.size--) {
      near.push(links.timeMs[link], links.value[link]);
      const next = links.next[link];
      links.next[link] = links.free;
      links.free = link;
      link = next;
    }
    wheel.head[bucket] = NONE;
    wheel.occupied[bucket >> 5] &= ~(1 << bucket);
    while (far.topKey < wheel.fromMs) near.push(far.topKey, far.pop());
  }

  private emptyBucketsAhead(): number {
    const { occupied, fromBucket } = this.wheel;
    for (let skip = 0; ; ) {
      const bucket = (fromBucket + skip) & (BUCKETS - 1);
      const bits = occupied[bucket >> 5] >> bucket;
      if (bits !== 0) return skip + 31 - Math.clz32(bits & -bits);
      skip += 32 - (bucket & 31);
    }
  }
}
