/** The measures of CloudyGUI's section 3.2.6. Each is null where it is undefined or too large for a number. */
export interface Metrics {
  mae: number;
  rmse: number;
  mse: number | null;
  r2: number | null;
  /** Explained variance: R2 with the errors' own mean taken out. */
  evs: number | null;
  /** In percent, over the points whose actual value is not 0. */
  mape: number | null;
}

export function metricsOf(actual: Float64Array, predicted: Float64Array): Metrics {
  const errors = actual.map((value, row) => value - predicted[row]);
  const rmse = rootMeanSquare(errors);
  const deviation = rootMeanSquare(centred(actual));
  const explained = (left: number) => (deviation > 0 ? 1 - (left / deviation) * (left / deviation) : null);
  const shares = errors.map((error, row) => Math.abs(error / actual[row])).filter((_, row) => actual[row] !== 0);
  return {
    mae: mean(errors.map(Math.abs)),
    rmse,
    mse: Number.isFinite(rmse * rmse) ? rmse * rmse : null,
    r2: explained(rmse),
    evs: explained(rootMeanSquare(centred(errors))),
    mape: shares.length > 0 ? 100 * mean(shares) : null,
  };
}

function mean(values: Float64Array): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** Measured from the first value, so that a constant series comes out as exactly 0. */
function centred(values: Float64Array): Float64Array {
  const offsets = values.map((value) => value - values[0]);
  const centre = mean(offsets);
  return offsets.map((offset) => offset - centre);
}

/** In units of the largest value, so that squares neither overflow nor vanish. */
function rootMeanSquare(values: Float64Array): number {
  const unit = values.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
  return unit * Math.sqrt(mean(values.map((value) => (value / unit) * (value / unit))));
}
