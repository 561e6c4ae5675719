const RECENT_ROWS = 36;
const SAMPLED_ROWS = 48;
/** Odd and prime, so that the sample does not keep meeting the same minute of the hour. */
const SAMPLE_STRIDE = 7;

/** The usual size of a change over `ahead` steps, as of row `origin`: half recent, half longer-run. */
export function volatility(values: Float64Array, origin: number, ahead: number): number {
  const span = Math.min(ahead, (origin + 1) >> 1);
  if (span === 0) return 0;
  return (
    (meanChange(values, origin, span, RECENT_ROWS, 1) + meanChange(values, origin, span, SAMPLED_ROWS, SAMPLE_STRIDE)) /
    2
  );
}

/** The mean size of up to `count` changes over `span` steps, ending at `origin` and at every `stride` rows before it. */
export function meanChange(values: Float64Array, origin: number, span: number, count: number, stride: number): number {
  let sum = 0;
  let seen = 0;
  for (let row = origin; row >= span && seen < count; row -= stride, seen++) {
    sum += Math.abs(values[row] - values[row - span]);
  }
  return seen > 0 ? sum / seen : 0;
}
