import { Heap } from './heap.ts';
import type { State } from './state.ts';
import { withRoom } from './table.ts';
import { BLOCK, BUCKET_BITS, BUCKET_MS, BUCKETS, ENOUGH, FEW, NONE, TIME_PLACE } from './wheel-layout.ts';

/**
 * Events, each a whole time and a whole number, in the total order of (time, number).
 *
 * The coming hours lie unsorted on a wheel of one-second buckets, and only the buckets that are next
 * get sorted, so the cost of an event hardly depends on how many are pending. An event cannot be
 * cancelled: its owner recognises it as stale when it comes.
 */
export class EventQueue {
  /** The numbers that `takeDue` last took. */
  due: Int32Array;
  /** What was added for a time before `wheel.fromMs`. */
  private readonly near: Heap;
  /** What lay beyond the wheel's reach when it was added. */
  private readonly far: Heap;
  private readonly wheel;

  constructor(
    state: State,
    /** Is shown the numbers of events shortly before they come, some dozens at a time. */
    private readonly preview?: (numbers: Int32Array, count: number) => void,
  ) {
    this.near = new Heap(state.part('near'));
    this.far = new Heap(state.part('far'));
    this.wheel = state.keep('wheel', () => ({
      fromMs: 0,
      fromBucket: 0,
      /** The events from `openMs` up to `fromMs`, sorted. Those from `openAt` up to `openCount` are still to come. */
      openMs: 0,
      open: new Float64Array(1024),
      openAt: 0,
      openCount: 0,
      blocks: new Float64Array(0),
      blocksUsed: 0,
      /** The end of the first block that is free again. */
      freeEnd: NONE,
      /** Where each bucket's next event goes. */
      ends: new Int32Array(BUCKETS),
      occupied: new Int32Array(BUCKETS / 32),
      occupiedCount: 0,
    }));
    this.due = new Int32Array(this.wheel.open.length);
  }

  readonly add = (timeMs: number, value: number): void => {
    const { wheel } = this;
    const aheadMs = timeMs - wheel.fromMs;
    if (aheadMs < 0 || aheadMs >= BUCKETS * BUCKET_MS) {
      (aheadMs < 0 ? this.near : this.far).push(timeMs, value);
      return;
    }
    const bucket = (wheel.fromBucket + (aheadMs >> BUCKET_BITS)) & (BUCKETS - 1);
    let end = wheel.ends[bucket];
    if ((end & (BLOCK - 1)) === 0) end = this.addBlock(bucket, end);
    wheel.blocks[end] = (aheadMs & (BUCKET_MS - 1)) * TIME_PLACE + value;
    wheel.ends[bucket] = end + 1;
  };

  /**
   * The time of the first event, or `limitMs` if that is sooner. The wheel turns little further than
   * the answer, so pass the time of the next other thing that may add events.
   */
  readonly nextMs = (limitMs: number): number => {
    const { wheel, near } = this;
    if (near.size === 0 && wheel.openAt === wheel.openCount && wheel.fromMs <= limitMs) this.turn(limitMs);
    const otherMs = near.size === 0 ? limitMs : Math.min(limitMs, near.topKey);
    if (wheel.openAt === wheel.openCount) return otherMs;
    return Math.min(otherMs, wheel.openMs + ((wheel.open[wheel.openAt] / TIME_PLACE) | 0));
  };

  /** Moves the events that are due at the time that `nextMs` last gave into `due`, and counts them. */
  readonly takeDue = (nowMs: number): number => {
    const { wheel, near, due } = this;
    const { open, openAt, openCount } = wheel;
    const later = (nowMs - wheel.openMs + 1) * TIME_PLACE;
    let at = openAt;
    for (; at < openCount && open[at] < later; at++) due[at - openAt] = open[at];
    wheel.openAt = at;
    return near.size > 0 ? this.addNear(nowMs, at - openAt) : at - openAt;
  };

  private addNear(nowMs: number, taken: number): number {
    const { near } = this;
    if (taken + near.size > this.due.length) this.due = withRoom(this.due, taken + near.size);
    let count = taken;
    while (near.topKey <= nowMs) this.due[count++] = near.pop();
    if (taken > 0 && count > taken) this.due.subarray(0, count).sort();
    return count;
  }

  /** Returns the place for the block's first event. */
  private readonly addBlock = (bucket: number, previousEnd: number): number => {
    const { wheel } = this;
    let block = wheel.freeEnd - BLOCK;
    if (wheel.freeEnd !== NONE) wheel.freeEnd = wheel.blocks[block] | 0;
    else {
      block = wheel.blocksUsed;
      wheel.blocksUsed += BLOCK;
      wheel.blocks = withRoom(wheel.blocks, wheel.blocksUsed);
    }
    wheel.blocks[block] = previousEnd;
    wheel.occupied[bucket >> 5] |= 1 << bucket;
    wheel.occupiedCount += +(previousEnd === NONE);
    return block + 1;
  };

  /** Opens the next bucket that has events or holds `limitMs`, and those that follow closely on it. */
  private readonly turn = (limitMs: number): void => {
    const { wheel, near, far } = this;
    const skip = this.bucketsToSkip(Math.min(far.topKey, limitMs));
    if (skip === Infinity) return;
    const first = (wheel.fromBucket + skip) & (BUCKETS - 1);
    wheel.openMs = wheel.fromMs + skip * BUCKET_MS;
    wheel.openAt = 0;
    wheel.openCount = 0;
    let opened = 0;
    // Opening a bucket clears its bit, so the word has bits from `first` on only while later buckets have events.
    do this.open(first + opened, opened++ * BUCKET_MS);
    while (wheel.openCount < ENOUGH && wheel.occupied[first >> 5] >> first !== 0);
    wheel.fromMs = wheel.openMs + opened * BUCKET_MS;
    wheel.fromBucket = (first + opened) & (BUCKETS - 1);
    while (far.topKey < wheel.fromMs) near.push(far.topKey, far.pop());

    const { open, openCount } = wheel;
    if (openCount > this.due.length) this.due = withRoom(this.due, openCount);
    for (let at = 0; at < openCount; at++) this.due[at] = open[at];
    this.preview?.(this.due, openCount);
  };

  /** Adds the bucket's events, if it has any, to the open ones. It starts `laterMs` after the first of those. */
  private readonly open = (bucket: number, laterMs: number): void => {
    const { wheel } = this;
    const { blocks, openCount: before } = wheel;
    const later = laterMs * TIME_PLACE;
    let count = before;
    for (let end = wheel.ends[bucket]; end !== NONE; ) {
      const block = (end - 1) & -BLOCK;
      if (count + BLOCK > wheel.open.length) wheel.open = withRoom(wheel.open, count + BLOCK);
      const { open } = wheel;
      for (let at = block + 1; at < end; at++) {
        const event = blocks[at] + later;
        let place = count++;
        if (count <= FEW) for (; place > 0 && open[place - 1] > event; place--) open[place] = open[place - 1];
        open[place] = event;
      }
      end = blocks[block] | 0;
      blocks[block] = wheel.freeEnd;
      wheel.freeEnd = block + BLOCK;
    }
    if (count > FEW) wheel.open.subarray(before, count).sort();
    wheel.openCount = count;
    wheel.ends[bucket] = NONE;
    wheel.occupied[bucket >> 5] &= ~(1 << bucket);
    wheel.occupiedCount -= +(count > before);
  };

  /** As many as are empty and end before `boundMs`. */
  private bucketsToSkip(boundMs: number): number {
    const { occupied, occupiedCount, fromBucket, fromMs } = this.wheel;
    const most = Math.floor((boundMs - fromMs) / BUCKET_MS);
    for (let skip = 0; occupiedCount > 0 && skip < most; ) {
      const bucket = (fromBucket + skip) & (BUCKETS - 1);
      const bits = occupied[bucket >> 5] >> bucket;
      if (bits !== 0) return Math.min(most, skip + 31 - Math.clz32(bits & (~bits + 1)));
      skip += 32 - (bucket & 31);
    }
    return most;
  }
}
