import type { State } from './state.ts';

/** Doubles into 15 s and 1 min, so that buckets line up with common sample steps. */
const FIRST_BUCKET_MS = 1875;

/**
 * A value that holds between changes. It keeps its mean and its peak in a fixed
 * number of buckets that widen as time passes, so its memory does not grow. NaN means no value.
 */
export class Gauge {
  private readonly data;

  constructor(state: State, buckets: number) {
    this.data = state.keep('gauge', () => ({
      value: Number.NaN,
      sinceMs: 0,
      bucket: 0,
      bucketMs: FIRST_BUCKET_MS,
      bucketEndMs: FIRST_BUCKET_MS,
      area: new Float64Array(buckets),
      heldMs: new Float64Array(buckets),
      peak: new Float64Array(buckets).fill(-Infinity),
    }));
  }

  set(nowMs: number, value: number): void {
    const { data } = this;
    if (value === data.value) return;
    while (nowMs > data.bucketEndMs) this.closeBucket();
    this.holdUntil(nowMs);
    data.value = value;
  }

  /** Ends the record at `endMs`. */
  finish(endMs: number): { count: number; bucketMs: number; mean: Float64Array; max: Float64Array } {
    this.set(Math.max(endMs, this.data.sinceMs), Number.NaN);
    const { area, heldMs, peak, bucketMs } = this.data;
    const count = Math.ceil(endMs / bucketMs);
    const mean = area.slice(0, count).map((sum, bucket) => sum / heldMs[bucket]);
    const max = peak.slice(0, count).map((top) => (top === -Infinity ? Number.NaN : top));
    return { count, bucketMs, mean, max };
  }

  private holdUntil(timeMs: number): void {
    const { data } = this;
    const { value, bucket } = data;
    const elapsedMs = timeMs - data.sinceMs;
    data.sinceMs = timeMs;
    if (elapsedMs === 0 || Number.isNaN(value)) return;
    data.area[bucket] += value * elapsedMs;
    data.heldMs[bucket] += elapsedMs;
    if (value > data.peak[bucket]) data.peak[bucket] = value;
  }

  private closeBucket(): void {
    const { data } = this;
    this.holdUntil(data.bucketEndMs);
    if (++data.bucket === data.area.length) this.widenBuckets();
    data.bucketEndMs += data.bucketMs;
  }

  private widenBuckets(): void {
    const { area, heldMs, peak } = this.data;
    const half = area.length / 2;
    for (let bucket = 0; bucket < half; bucket++) {
      area[bucket] = area[2 * bucket] + area[2 * bucket + 1];
      heldMs[bucket] = heldMs[2 * bucket] + heldMs[2 * bucket + 1];
      peak[bucket] = Math.max(peak[2 * bucket], peak[2 * bucket + 1]);
    }
    area.fill(0, half);
    heldMs.fill(0, half);
    peak.fill(-Infinity, half);
    this.data.bucket = half;
    this.data.bucketMs *= 2;
  }
}

/** An even number of buckets for each of `subjects` subjects: fine for a few, coarse for thousands. */
export function bucketsFor(subjects: number): number {
  return subjects <= 16 ? 4096 : subjects <= 256 ? 512 : 32;
}
