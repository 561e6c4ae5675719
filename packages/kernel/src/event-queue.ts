import { Heap } from './heap.ts';
import type { State } from './state.ts';
import { withRoom } from './table.ts';

const BUCKET_BITS = 10;
const BUCKET_MS = 1024;
const BUCKETS = 16_384;
const NONE = -1;

/** A link is three numbers in a row: the event's time within its bucket, its number, and the next link. */
const VALUE = 1;
const NEXT = 2;
const LINK = 3;

/** So many of a bucket's events are sorted by insertion, which for a few is quicker than the heap. */
const FEW = 48;
/** A sorted event is one number: its time within the bucket times this, plus its own number. */
const TIME_PLACE = 4_294_967_296;

/**
 * Events, each a whole time and a whole number, in the total order of (time, number).
 *
 * The coming hours lie unsorted on a wheel of one-second buckets, and only the bucket that is next
 * gets sorted, so the cost of an event hardly depends on how many are pending. An event cannot be
 * cancelled: its owner recognises it as stale when it comes.
 */
export class EventQueue {
  /** Whatever is before `wheel.fromMs` and not in `wheel.sorted`. */
  private readonly near: Heap;
  /** What lay beyond the wheel's reach when it was added. */
  private readonly far: Heap;
  private readonly wheel;

  constructor(state: State) {
    this.near = new Heap(state.part('near'));
    this.far = new Heap(state.part('far'));
    this.wheel = state.keep('wheel', () => ({
      fromMs: 0,
      fromBucket: 0,
      size: 0,
      /** Events of the open bucket, the first one last. */
      sorted: new Float64Array(FEW),
      sortedCount: 0,
      links: new Int32Array(0),
      linksUsed: 0,
      freeLink: NONE,
      head: new Int32Array(BUCKETS).fill(NONE),
      occupied: new Int32Array(BUCKETS / 32),
    }));
  }

  readonly add = (timeMs: number, value: number): void => {
    const { wheel } = this;
    const aheadMs = timeMs - wheel.fromMs;
    if (aheadMs < 0) this.near.push(timeMs, value);
    else if (aheadMs >= BUCKETS * BUCKET_MS) this.far.push(timeMs, value);
    else {
      let link = wheel.freeLink;
      if (link !== NONE) wheel.freeLink = wheel.links[link + NEXT];
      else {
        link = wheel.linksUsed;
        wheel.linksUsed += LINK;
        wheel.links = withRoom(wheel.links, wheel.linksUsed);
      }
      const { links } = wheel;
      const bucket = (wheel.fromBucket + (aheadMs >> BUCKET_BITS)) & (BUCKETS - 1);
      links[link] = aheadMs & (BUCKET_MS - 1);
      links[link + VALUE] = value;
      links[link + NEXT] = wheel.head[bucket];
      wheel.head[bucket] = link;
      wheel.occupied[bucket >> 5] |= 1 << bucket;
      wheel.size++;
    }
  };

  /**
   * The time of the first event, or `limitMs` if that is sooner. The wheel turns no further than
   * the answer, so pass the time of the next other thing that may add events.
   */
  readonly nextMs = (limitMs: number): number => {
    const { wheel, near } = this;
    if (wheel.sortedCount + near.size === 0 && wheel.fromMs <= limitMs) this.openNextBucket(limitMs);
    return Math.min(this.sortedMs, near.topKey, limitMs);
  };

  /** Removes an event that is due at the time that `nextMs` last gave, and returns its number; -1 if there is none. */
  readonly popDue = (nowMs: number): number => {
    const { wheel, near } = this;
    if (this.sortedMs > nowMs) return near.topKey <= nowMs ? near.pop() : NONE;
    const value = wheel.sorted[wheel.sortedCount - 1] | 0;
    if (near.topKey <= nowMs && near.top < value) return near.pop();
    wheel.sortedCount--;
    return value;
  };

  private get sortedMs(): number {
    const { sorted, sortedCount, fromMs } = this.wheel;
    return sortedCount === 0 ? Infinity : fromMs - BUCKET_MS + ((sorted[sortedCount - 1] / TIME_PLACE) | 0);
  }

  private readonly openNextBucket = (limitMs: number): void => {
    const { wheel, near, far } = this;
    const boundMs = Math.min(far.topKey, limitMs);
    let skip = wheel.size > 0 ? this.emptyBucketsAhead() : Infinity;
    if (boundMs < wheel.fromMs + skip * BUCKET_MS) skip = Math.floor((boundMs - wheel.fromMs) / BUCKET_MS);
    if (skip === Infinity) return;
    const bucket = (wheel.fromBucket + skip) & (BUCKETS - 1);
    wheel.fromMs += (skip + 1) * BUCKET_MS;
    wheel.fromBucket = (bucket + 1) & (BUCKETS - 1);

    const { links, sorted } = wheel;
    let count = 0;
    for (let link = wheel.head[bucket]; link !== NONE; wheel.size--) {
      if (count === FEW) near.push(wheel.fromMs - BUCKET_MS + links[link], links[link + VALUE]);
      else {
        const event = links[link] * TIME_PLACE + links[link + VALUE];
        let at = count++;
        for (; at > 0 && sorted[at - 1] < event; at--) sorted[at] = sorted[at - 1];
        sorted[at] = event;
      }
      const next = links[link + NEXT];
      links[link + NEXT] = wheel.freeLink;
      wheel.freeLink = link;
      link = next;
    }
    wheel.sortedCount = count;
    wheel.head[bucket] = NONE;
    wheel.occupied[bucket >> 5] &= ~(1 << bucket);
    while (far.topKey < wheel.fromMs) near.push(far.topKey, far.pop());
  };

  private emptyBucketsAhead(): number {
    const { occupied, fromBucket } = this.wheel;
    for (let skip = 0; ; ) {
      const bucket = (fromBucket + skip) & (BUCKETS - 1);
      const bits = occupied[bucket >> 5] >> bucket;
      if (bits !== 0) return skip + 31 - Math.clz32(bits & (~bits + 1));
      skip += 32 - (bucket & 31);
    }
  }
}
