import { sortedRows } from '@cloudtick/kernel';

/**
 * The two-sample Kolmogorov-Smirnov test. `d` is the largest gap between the two distribution functions, and `p`
 * the asymptotic chance of one so large if the samples came from the same continuous distribution.
 */
export function kolmogorovSmirnov(first: Float64Array, second: Float64Array): { d: number; p: number } {
  const [a, b] = [first.toSorted(), second.toSorted()];
  let d = 0;
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    const value = Math.min(a[i], b[j]);
    while (a[i] === value) i++;
    while (b[j] === value) j++;
    d = Math.max(d, Math.abs(i / a.length - j / b.length));
  }
  const lambda = d * Math.sqrt((a.length * b.length) / (a.length + b.length));
  // The series converges slowly towards 0, where its sum is 1 to twelve digits.
  if (lambda < 0.2) return { d, p: 1 };
  let p = 0;
  for (let k = 1; k <= 100; k++) p += (k % 2 === 1 ? 2 : -2) * Math.exp(-2 * k * k * lambda * lambda);
  return { d, p: Math.min(1, p) };
}

/** Spearman's rank correlation; null if either side is constant. */
export function rankCorrelation(x: Float64Array, y: Float64Array): number | null {
  const [a, b] = [centredRanks(x), centredRanks(y)];
  const dot = (u: Float64Array, v: Float64Array) => u.reduce((sum, value, row) => sum + value * v[row], 0);
  const spread = Math.sqrt(dot(a, a) * dot(b, b));
  return spread > 0 ? dot(a, b) / spread : null;
}

/** Equal values share the mean of their ranks. */
function centredRanks(values: Float64Array): Float64Array {
  const order = sortedRows(values);
  const ranks = new Float64Array(values.length);
  for (let from = 0, to = 0; from < order.length; from = to) {
    while (to < order.length && values[order[to]] === values[order[from]]) to++;
    for (const row of order.subarray(from, to)) ranks[row] = (from + to - order.length) / 2;
  }
  return ranks;
}
