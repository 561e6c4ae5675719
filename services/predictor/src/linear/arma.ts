import { leastSquares } from './regression.ts';

const MOST_AR = 4;
const MOST_MA = 2;
const LONG_AR = 20;
/** The 5% critical value of the KPSS test for a stationary level. */
const KPSS_LIMIT = 0.463;

export interface Arma {
  ar: Float64Array;
  ma: Float64Array;
}

/** The KPSS test, with the short Newey-West window that `auto.arima` uses. */
export function isStationary(values: Float64Array): boolean {
  const count = values.length;
  const mean = values.reduce((sum, value) => sum + value / count, 0);
  const window = Math.floor((3 * Math.sqrt(count)) / 13);
  let variance = 0;
  for (let lag = 0; lag <= window; lag++) {
    let covariance = 0;
    for (let row = lag; row < count; row++) covariance += (values[row] - mean) * (values[row - lag] - mean);
    variance += ((lag === 0 ? 1 : 2) * (1 - lag / (window + 1)) * covariance) / count;
  }
  let partial = 0;
  let squares = 0;
  for (const value of values) {
    partial += value - mean;
    squares += partial * partial;
  }
  return squares <= KPSS_LIMIT * variance * count * count;
}

/**
 * Fits each order by Hannan and Rissanen's method, in which a long autoregression supplies the
 * shocks, and keeps the stable one with the lowest AIC.
 */
export function bestArma(values: Float64Array): Arma {
  const longOrder = Math.min(LONG_AR, values.length >> 3);
  const shocks = filter(regress(values, values, longOrder, 0), values).shocks;
  let best = { model: regress(values, shocks, 0, 0), aic: Infinity };
  for (let p = 0; p <= Math.min(MOST_AR, longOrder); p++) {
    for (let q = 0; q <= Math.min(MOST_MA, longOrder >> 1); q++) {
      const model = regress(values, shocks, p, q);
      const squares = filter(model, values).shocks.reduce((sum, shock) => sum + shock * shock, 0);
      const aic = values.length * Math.log(squares) + 2 * (p + q);
      if (aic < best.aic && isStable(model.ar) && isStable(model.ma.map((weight) => -weight))) best = { model, aic };
    }
  }
  return best.model;
}

/** Runs the model over `values`, from rest, and on for `horizon` steps with no further shocks. */
export function filter({ ar, ma }: Arma, values: Float64Array, horizon = 0) {
  const path = new Float64Array(values.length + horizon);
  const shocks = new Float64Array(path.length);
  for (let row = 0; row < path.length; row++) {
    let expected = 0;
    for (let lag = 0; lag < ar.length && lag < row; lag++) expected += ar[lag] * path[row - 1 - lag];
    for (let lag = 0; lag < ma.length && lag < row; lag++) expected += ma[lag] * shocks[row - 1 - lag];
    path[row] = row < values.length ? values[row] : expected;
    shocks[row] = path[row] - expected;
  }
  return { shocks, forecast: path.subarray(values.length) };
}

function regress(values: Float64Array, shocks: Float64Array, p: number, q: number): Arma {
  const first = Math.max(p, q);
  const width = p + q;
  const targets = values.subarray(first);
  const inputs = new Float32Array(targets.length * width);
  for (let row = first, at = 0; row < values.length; row++) {
    for (let lag = 1; lag <= p; lag++) inputs[at++] = values[row - lag];
    for (let lag = 1; lag <= q; lag++) inputs[at++] = shocks[row - lag];
  }
  const { weights } = leastSquares({ inputs, width, targets });
  return { ar: weights.slice(0, p), ma: weights.slice(p) };
}

/** Whether the autoregression dies out: stepping its order down, every reflection coefficient is under 1. */
function isStable(weights: Float64Array): boolean {
  if (weights.length === 0) return true;
  const last = weights.length - 1;
  const reflection = weights[last];
  const lower = weights
    .slice(0, last)
    .map((weight, lag) => (weight + reflection * weights[last - 1 - lag]) / (1 - reflection * reflection));
  return Math.abs(reflection) < 1 && isStable(lower);
}
