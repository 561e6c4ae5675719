/** The 97.5% quantiles of Student's t with 1 to 6 degrees of freedom. */
const FEW_DEGREES = [12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469];
const Z = 1.959964;

export interface Estimate {
  mean: number;
  /** The 95% confidence interval of the mean, by Student's t. Null for a single value. */
  interval: [low: number, high: number] | null;
}

/** From one or more independent values. */
export function estimate(values: readonly number[]): Estimate {
  const count = values.length;
  // Summed from the first value, so that equal values give exactly that value and no width.
  const mean = values[0] + values.reduce((sum, value) => sum + (value - values[0]), 0) / count;
  if (count < 2) return { mean, interval: null };
  const variance = values.reduce((sum, value) => sum + (value - mean) * (value - mean), 0) / (count - 1);
  const half = tQuantile(count - 1) * Math.sqrt(variance / count);
  return { mean, interval: [mean - half, mean + half] };
}

/** Beyond the table, the Cornish-Fisher series is right to four digits. */
function tQuantile(degrees: number): number {
  const s = Z * Z;
  const terms = [
    1,
    (s + 1) / 4,
    ((5 * s + 16) * s + 3) / 96,
    (((3 * s + 19) * s + 17) * s - 15) / 384,
    ((((79 * s + 776) * s + 1482) * s - 1920) * s - 945) / 92_160,
  ];
  return FEW_DEGREES[degrees - 1] ?? Z * terms.reduceRight((sum, term) => term + sum / degrees, 0);
}
