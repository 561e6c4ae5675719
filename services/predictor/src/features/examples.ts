import type { History } from '../forecaster.ts';
import type { Examples } from '../linear/regression.ts';
import type { FeatureSet } from './feature-set.ts';

/** Examples come from at most this many times their number of the latest rows. */
const REACH = 4;
/** A jump out of a flat stretch is any number of volatilities; beyond this many it teaches nothing more. */
const FURTHEST_TARGET = 1000;

export interface ScaledExamples extends Examples {
  /** What one unit of each row's target is in the series' own unit. */
  scales: Float64Array;
}

/**
 * Up to `mostRows` examples for forecasting `ahead` steps, series by series and oldest first. Origins
 * before row `firstOrigin` are left out, unless the series is too short to spare them.
 */
export function examplesOf(
  features: FeatureSet,
  histories: History[],
  ahead: number,
  { mostRows, firstOrigin }: { mostRows: number; firstOrigin: number },
): ScaledExamples {
  const width = features.names.length;
  const share = Math.ceil(mostRows / histories.length);
  const spans = histories.map(({ values }) => {
    const end = values.length - ahead;
    const first = Math.max(Math.min(firstOrigin, end >> 2), end - REACH * mostRows);
    return { first, length: end - first, count: Math.max(0, Math.min(share, end - first)) };
  });
  const room = spans.reduce((sum, { count }) => sum + count, 0);
  const inputs = new Float32Array(room * width);
  const targets = new Float64Array(room);
  const frame = { level: 0, scale: 0 };
  const scales = new Float64Array(room);
  let rows = 0;
  for (const [index, history] of histories.entries()) {
    const { first, length, count } = spans[index];
    for (let at = 0; at < count; at++) {
      // The jitter keeps a thinned sample from meeting only some phases of a cycle.
      const jitter = count < length ? ((at + index) * 0.6180339887498949) % 1 : 0;
      const origin = first + Math.floor(((at + jitter) * length) / count);
      features.write(history, origin, ahead, inputs, rows * width, frame);
      if (frame.scale === 0) continue;
      const target = (history.values[origin + ahead] - frame.level) / frame.scale;
      scales[rows] = frame.scale;
      targets[rows++] = Math.max(-FURTHEST_TARGET, Math.min(FURTHEST_TARGET, target));
    }
  }
  return {
    inputs: inputs.subarray(0, rows * width),
    width,
    targets: targets.subarray(0, rows),
    scales: scales.subarray(0, rows),
  };
}

/** Marks one stretch in every `folds` to be held out. Whole stretches, because neighbouring rows are much alike. */
export function heldOutRows(rows: number, fold: number, folds: number): Uint8Array {
  const stretches = 6 * folds;
  return new Uint8Array(rows).map((_, row) => Number(Math.floor((row * stretches) / rows) % folds === fold));
}
