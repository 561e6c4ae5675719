import { DAY_MS, HOUR_MS } from '@cloudtick/kernel';
import { phaseOf, weekdayOf } from './calendar.ts';
import { type FeatureSet, seasonalRow } from './feature-set.ts';
import { meanChange, volatility } from './volatility.ts';

export const LAGS = 24;
const MEAN_WINDOWS = [3, 6, 12, 24, 48, 96];
const MEDIAN_WINDOWS = [5, 15];
const RANGE_WINDOW = 12;
/** How many past cycles are read of the short period, the day and the week. */
const CYCLES = [12, 7, 4];
/** The rows, up to the origin, by which a past cycle is lined up and compared with the present. */
const MATCH_ROWS = 6;
const ECHO_NAMES = ['echo_sharp', 'echo_broad', 'echo_cycles'];
const ECHO_LAGS = 24;
const ECHO_ROWS = 36;
const ECHO_CYCLES = 6;
const SEASONAL_NAMES = [
  'last_level',
  'last_change',
  'median_level',
  'median_change',
  'median_from_mean',
  'smooth_from_mean',
  'similar_change',
  'similar_level',
  'scaled_change',
  'surprise',
];
const MEDIAN_CHANGE = SEASONAL_NAMES.indexOf('median_change');
/** In units of volatility. Past this, a value says no more than "very far". */
const FURTHEST = 30;

/** The leading features, which are signed distances that a linear model can add up. */
export const SIGNED_FEATURES =
  LAGS + MEAN_WINDOWS.length + MEDIAN_WINDOWS.length + 2 + ECHO_NAMES.length + 3 * SEASONAL_NAMES.length;
/** Those, and the sizes that follow them: all that are in units of volatility. */
export const DISTANCE_FEATURES = SIGNED_FEATURES + 2 * CYCLES.length + 3;

const scratch = new Float64Array(128);
const unlikeness = new Float64Array(ECHO_LAGS);
const levels = new Float64Array(16);
const changes = new Float64Array(16);
const fromMeans = new Float64Array(16);

/**
 * The default features. Nearly all are distances from the latest value, in units of volatility, so
 * what is learnt at one level, or on one series, holds at another.
 */
export function relativeFeatures({ periods }: { periods: number[] }): FeatureSet {
  const seasons = ['cycle', 'day', 'week'];
  const names = [
    ...Array.from({ length: LAGS }, (_, lag) => `lag_${LAGS - lag}`),
    ...MEAN_WINDOWS.map((rows) => `mean_${rows}`),
    ...MEDIAN_WINDOWS.map((rows) => `median_${rows}`),
    `max_${RANGE_WINDOW}`,
    `min_${RANGE_WINDOW}`,
    ...ECHO_NAMES,
    ...seasons.flatMap((season) => SEASONAL_NAMES.map((name) => `${season}_${name}`)),
    ...seasons.flatMap((season) => [`${season}_disagreement`, `${season}_mismatch`]),
    `deviation_${RANGE_WINDOW}`,
    'volatility_3',
    'volatility_12',
    'log_level',
    'log_volatility',
    'time_of_day',
    'time_of_hour',
    'time_of_cycle',
    'weekday',
    'weekend',
  ];
  return {
    names,
    write({ values, stepMs, originMs }, origin, ahead, inputs, offset, frame) {
      const level = values[origin];
      let scale = volatility(values, origin, ahead);
      let at = writeEchoes(values, origin, ahead, writeRecent(values, origin));
      for (let season = 0; season < periods.length; season++, at += SEASONAL_NAMES.length) {
        writeSeason(values, origin, ahead, periods[season], CYCLES[season], at, SIGNED_FEATURES + 2 * season);
        // A jump that comes every cycle must stay within reach, however flat the hours before it.
        scale = Math.max(scale, Math.abs(scratch[at + MEDIAN_CHANGE]) / 8);
      }
      frame.level = level;
      frame.scale = scale;
      scratch[DISTANCE_FEATURES - 3] = deviation(values, origin, scale);
      scratch[DISTANCE_FEATURES - 2] = meanChange(values, origin, 1, 3, 1);
      scratch[DISTANCE_FEATURES - 1] = meanChange(values, origin, 1, 12, 1);
      const perScale = scale > 1e-300 ? 1 / scale : 0;
      for (at = 0; at < DISTANCE_FEATURES; at++) {
        const distance = scratch[at] * perScale;
        inputs[offset + at] = Math.abs(distance) > FURTHEST ? Math.sign(distance) * FURTHEST : distance;
      }
      const targetMs = originMs + (origin + ahead) * stepMs;
      const weekday = weekdayOf(targetMs);
      at += offset;
      inputs[at++] = Math.log(Math.abs(level) + Number.MIN_VALUE);
      inputs[at++] = Math.log(scale + Number.MIN_VALUE);
      inputs[at++] = phaseOf(targetMs, DAY_MS);
      inputs[at++] = phaseOf(targetMs, HOUR_MS);
      inputs[at++] = phaseOf(targetMs, periods[0] * stepMs);
      inputs[at++] = weekday;
      inputs[at] = Number(weekday >= 5);
    },
  };
}

/** Lags and rolling statistics. Before the series starts, its first value stands in. */
function writeRecent(values: Float64Array, origin: number): number {
  const level = values[origin];
  let at = 0;
  for (let lag = LAGS; lag > 0; lag--) scratch[at++] = values[Math.max(0, origin - lag)] - level;
  for (let window = 0, rows = 0, sum = 0; window < MEAN_WINDOWS.length; window++) {
    for (const end = Math.min(MEAN_WINDOWS[window], origin + 1); rows < end; rows++)
      sum += values[origin - rows] - level;
    scratch[at++] = sum / rows;
  }
  for (let window = 0; window < MEDIAN_WINDOWS.length; window++) {
    const rows = Math.min(MEDIAN_WINDOWS[window], origin + 1);
    for (let back = 0; back < rows; back++) levels[back] = values[origin - back] - level;
    scratch[at++] = median(levels, rows);
  }
  let most = 0;
  let least = 0;
  for (let lag = LAGS - RANGE_WINDOW + 1; lag < LAGS; lag++) {
    if (scratch[lag] > most) most = scratch[lag];
    if (scratch[lag] < least) least = scratch[lag];
  }
  scratch[at++] = most;
  scratch[at++] = least;
  return at;
}

/**
 * The latest values, each weighed by how well the series has lately repeated itself at that
 * distance from the target. This follows a rhythm that starts or changes after training.
 */
function writeEchoes(values: Float64Array, origin: number, ahead: number, from: number): number {
  const level = values[origin];
  const lags = Math.min(ECHO_LAGS, (origin >> 1) - ahead);
  const firstRow = Math.max(origin - ECHO_ROWS + 1, lags + ahead);
  let best = 0;
  for (let lag = 0; lag < lags; lag++) {
    let sum = Number.MIN_VALUE;
    for (let row = firstRow, then = row - ahead - lag; row <= origin; ) sum += Math.abs(values[row++] - values[then++]);
    unlikeness[lag] = sum;
    if (sum < unlikeness[best]) best = lag;
  }
  let sharp = 0;
  let sharpWeight = 0;
  let broad = 0;
  let broadWeight = 0;
  for (let lag = 0; lag < lags; lag++) {
    const likeness = unlikeness[best] / unlikeness[lag];
    const weight = likeness * likeness * likeness * likeness;
    broad += weight * (values[origin - lag] - level);
    broadWeight += weight;
    sharp += weight * weight * weight * (values[origin - lag] - level);
    sharpWeight += weight * weight * weight;
  }
  let cycles = 0;
  for (let row = origin - best; cycles < ECHO_CYCLES && row >= 0; row -= ahead + best)
    levels[cycles++] = values[row] - level;
  scratch[from] = sharp / sharpWeight || 0;
  scratch[from + 1] = broad / broadWeight || 0;
  scratch[from + 2] = median(levels, cycles);
  return from + ECHO_NAMES.length;
}

/** What happened at this point of earlier cycles, from `scratch[at]`, and how far to trust it, from `scratch[trustAt]`. */
function writeSeason(
  values: Float64Array,
  origin: number,
  ahead: number,
  period: number,
  mostCycles: number,
  at: number,
  trustAt: number,
): void {
  const level = values[origin];
  let recent = 0;
  let cycles = 0;
  let smooth = 0;
  let surprise = 0;
  let thenTotal = 0;
  let changeTotal = 0;
  let similarChange = 0;
  let similarLevel = 0;
  let similarity = 0;
  let firstMismatch = 0;
  let leastMismatch = Infinity;
  for (let back = 0; back < MATCH_ROWS && back <= origin; back++)
    recent += (values[origin - back] - level) / MATCH_ROWS;
  let target = seasonalRow(origin, ahead, period);
  for (; cycles < mostCycles && target - ahead >= MATCH_ROWS; cycles++, target -= period) {
    const then = target - ahead;
    const change = values[target] - values[then];
    let mean = 0;
    let mismatch = 0;
    for (let back = 0; back < MATCH_ROWS; back++) {
      mean += values[then - back] / MATCH_ROWS;
      const gap = values[origin - back] - values[then - back];
      mismatch += Math.abs(gap - level + values[then]) + Math.abs(gap) / 2;
    }
    levels[cycles] = values[target] - level;
    changes[cycles] = change;
    fromMeans[cycles] = values[target] - mean + recent;
    let around = 0;
    for (let row = target - 2; row <= target + 2; row++) around += values[Math.min(origin, row)] / 5;
    smooth += around - mean + recent;
    surprise += level - values[origin - 1] - values[then] + values[then - 1];
    thenTotal += values[then];
    changeTotal += change;
    mismatch += 1e-9 * Math.abs(level) + Number.MIN_VALUE;
    firstMismatch ||= mismatch;
    leastMismatch = Math.min(leastMismatch, mismatch);
    const closeness = Math.min(1e9, firstMismatch / mismatch);
    const weight = closeness * closeness * closeness;
    similarChange += weight * change;
    similarLevel += weight * levels[cycles];
    similarity += weight;
  }
  if (cycles === 0) {
    scratch.fill(0, at, at + SEASONAL_NAMES.length).fill(-Number.MAX_VALUE, trustAt, trustAt + 2);
    return;
  }
  scratch[at++] = levels[0];
  scratch[at++] = changes[0];
  scratch[at++] = median(levels, cycles);
  const usualChange = median(changes, cycles);
  scratch[at++] = usualChange;
  scratch[at++] = median(fromMeans, cycles);
  scratch[at++] = smooth / cycles;
  scratch[at++] = similarChange / similarity;
  scratch[at++] = similarLevel / similarity;
  scratch[at++] = (changeTotal / cycles) * (thenTotal > 0 ? Math.max(0, Math.min(3, (level * cycles) / thenTotal)) : 1);
  scratch[at] = surprise / cycles;
  let disagreement = 0;
  for (let cycle = 0; cycle < cycles; cycle++) disagreement += Math.abs(changes[cycle] - usualChange);
  scratch[trustAt] = disagreement / cycles;
  scratch[trustAt + 1] = leastMismatch / MATCH_ROWS;
}

/** Worked out in units of `scale`, so that the squares of huge values do not overflow. */
function deviation(values: Float64Array, origin: number, scale: number): number {
  if (scale === 0) return 0;
  const rows = Math.min(RANGE_WINDOW, origin + 1);
  let sum = 0;
  let squares = 0;
  for (let back = 1; back < rows; back++) {
    const distance = (values[origin - back] - values[origin]) / scale;
    sum += distance;
    squares += distance * distance;
  }
  return scale * Math.sqrt(Math.max(0, squares - (sum * sum) / rows) / rows);
}

/** Of the first `count` values, which it sorts. There are so few that insertion is the fastest way. */
function median(values: Float64Array, count: number): number {
  for (let next = 1; next < count; next++) {
    const value = values[next];
    let at = next;
    for (; at > 0 && values[at - 1] > value; at--) values[at] = values[at - 1];
    values[at] = value;
  }
  return (values[(count - 1) >> 1] + values[count >> 1]) / 2;
}
