import { InputError, pickRows, quantile, SECOND_MS, sortedRows } from '@cloudtick/kernel';
import { LIMITS } from '@cloudtick/scenario';
import type { Remarks } from '../remarks.ts';
import { rowsWhere } from '../rows.ts';
import type { Samples } from './series-format.ts';

/** An interval of more than this many steps is a gap. */
export const GAP_STEPS = 1.5;
/** In a sum, a series that is silent for more than this many steps was not there. */
const ABSENCE_STEPS = 2.5;

/** Samples in order of time, each holding until the next, and the last until `endMs`. */
export interface Steps extends Samples {
  stepMs: number;
  endMs: number;
}

/** Sorts, and drops samples with no value. Of those at one time, the last in the file stays. */
export function tidy({ count, timeMs, value }: Samples, { skipped, mended }: Remarks): Samples {
  let backward = 0;
  for (let row = 1; row < count; row++) backward += Number(timeMs[row] < timeMs[row - 1]);
  const given = { count, timeMs, value };
  const sorted = backward > 0 ? pickRows(given, sortedRows(timeMs, count)) : given;
  const valued = rowsWhere(sorted, (row) => Number.isFinite(sorted.value[row]));
  const kept = rowsWhere(valued, (row) => row + 1 === valued.count || valued.timeMs[row] !== valued.timeMs[row + 1]);
  skipped.add('no value', count - valued.count);
  skipped.add('repeated time', valued.count - kept.count);
  mended.add('out of order, so sorted', backward);
  return kept;
}

export function intervalsOf({ timeMs }: Pick<Samples, 'timeMs'>): Float64Array {
  const intervals = timeMs.slice(1);
  for (let row = 0; row < intervals.length; row++) intervals[row] -= timeMs[row];
  return intervals;
}

/** The median interval, over all the series. NaN if there is none. */
export function usualStepMs(all: Pick<Samples, 'count' | 'timeMs'>[]): number {
  const intervals = new Float64Array(all.reduce((sum, { count }) => sum + Math.max(0, count - 1), 0));
  let filled = 0;
  for (const each of all.map(intervalsOf)) {
    intervals.set(each, filled);
    filled += each.length;
  }
  // Most series keep one pace, and then millions of intervals need no sorting.
  const middle = intervals[intervals.length >> 1];
  let equal = 0;
  for (let at = 0; at < intervals.length; at++) equal += Number(intervals[at] === middle);
  return Math.round(2 * equal > intervals.length ? middle : quantile(intervals, 0.5));
}

/** A running total as its rate per second over each interval. One that falls has restarted from zero. */
export function ratesOf({ count, timeMs, value }: Samples, stepMs: number, onRestart?: () => void): Steps {
  const rates = value.subarray(1).map((total, row) => {
    if (total < value[row]) onRestart?.();
    return ((total >= value[row] ? total - value[row] : total) * SECOND_MS) / (timeMs[row + 1] - timeMs[row]);
  });
  return {
    count: rates.length,
    timeMs: timeMs.subarray(0, rates.length),
    value: rates,
    stepMs,
    endMs: timeMs[count - 1],
  };
}

/** The rate per second of the events at `timesMs`, in each step from the first event's to the last's. */
export function countEvents(timesMs: Float64Array, stepMs: number, place: string): Samples {
  if (timesMs.length === 0) return { count: 0, timeMs: timesMs, value: timesMs };
  const firstMs = Math.floor(timesMs.reduce((least, ms) => Math.min(least, ms)) / stepMs) * stepMs;
  const lastMs = timesMs.reduce((most, ms) => Math.max(most, ms));
  const { count, timeMs, value } = grid(firstMs, Math.floor((lastMs - firstMs) / stepMs) + 1, stepMs, place);
  for (const ms of timesMs) value[Math.floor((ms - firstMs) / stepMs)]++;
  return { count, timeMs, value: value.map((events) => (events * SECOND_MS) / stepMs) };
}

/** Puts a zero one step after each sample that a gap follows. */
export function zeroGaps(steps: Steps): Steps {
  const times: number[] = [];
  const values: number[] = [];
  for (const [row, ms] of steps.timeMs.entries()) {
    times.push(ms);
    values.push(steps.value[row]);
    if (!(steps.timeMs[row + 1] - ms > GAP_STEPS * steps.stepMs)) continue;
    times.push(ms + steps.stepMs);
    values.push(0);
  }
  return { ...steps, count: times.length, timeMs: Float64Array.from(times), value: Float64Array.from(values) };
}

/**
 * The mean of the series' sum over each step. A series counts as zero before its first sample and after its last.
 * If `mayBeAbsent`, it does so in a long silence too, unless all are silent: that is left as a gap.
 */
export function sumOnGrid(all: Steps[], stepMs: number, mayBeAbsent: boolean, place: string): Steps {
  const startMs = all.reduce((least, { timeMs }) => Math.min(least, timeMs[0]), Infinity);
  const endMs = all.reduce((most, each) => Math.max(most, each.endMs), -Infinity);
  const sum = grid(startMs, Math.ceil((endMs - startMs) / stepMs), stepMs, place);
  const isHeard = new Uint8Array(sum.count);
  const livesBegun = new Int32Array(sum.count + 1);
  const cellOf = (ms: number) => Math.floor((ms - startMs) / stepMs);
  for (const { count, timeMs, value, ...own } of all) {
    livesBegun[cellOf(timeMs[0])]++;
    livesBegun[cellOf(own.endMs - 1) + 1]--;
    for (let row = 0; row < count; row++) {
      const fromMs = timeMs[row];
      const nextMs = row + 1 < count ? timeMs[row + 1] : own.endMs;
      const toMs = mayBeAbsent && nextMs - fromMs > ABSENCE_STEPS * own.stepMs ? fromMs + own.stepMs : nextMs;
      for (let cell = cellOf(fromMs); cell < sum.count && sum.timeMs[cell] < toMs; cell++) {
        const cellEndMs = Math.min(endMs, sum.timeMs[cell] + stepMs);
        const share = (Math.min(toMs, cellEndMs) - Math.max(fromMs, sum.timeMs[cell])) / (cellEndMs - sum.timeMs[cell]);
        sum.value[cell] += value[row] * share;
        isHeard[cell] = 1;
      }
    }
  }
  let alive = 0;
  const known = rowsWhere(sum, (cell) => {
    alive += livesBegun[cell];
    return isHeard[cell] === 1 || alive === 0;
  });
  return { ...known, stepMs, endMs };
}

function grid(firstMs: number, count: number, stepMs: number, place: string): Samples {
  if (count > LIMITS.samples)
    throw new InputError(
      place,
      `would be past the limit of ${LIMITS.samples} samples at this step`,
      'Give a longer --step.',
    );
  return {
    count,
    timeMs: new Float64Array(count).map((_, cell) => firstMs + cell * stepMs),
    value: new Float64Array(count),
  };
}
