/** What boosting minimises. A residual is the target minus the output so far. */
export interface Loss {
  cost(residual: number): number;
  /** Writes the direction in which each row's output should move. */
  descend(residuals: Float64Array, directions: Float64Array): void;
  /** The constant that best fits the residuals, which it may reorder. `lambda` pulls it towards 0. */
  bestConstant(residuals: Float64Array, lambda: number): number;
}

export const squaredLoss: Loss = {
  cost: (residual) => residual * residual,
  descend: (residuals, directions) => directions.set(residuals),
  bestConstant(residuals, lambda) {
    let sum = 0;
    for (let at = 0; at < residuals.length; at++) sum += residuals[at];
    return sum / (residuals.length + lambda);
  },
};

/**
 * The pinball loss; at a `share` of 0.5 it is absolute error. Within `softness` of zero its slope is
 * rounded off, so that a near miss counts for less in choosing a split than a wide one.
 */
export function quantileLoss(share: number, softness = 0): Loss {
  const steepness = softness > 0 ? 0.5 / softness : Number.MAX_VALUE;
  return {
    cost: (residual) => residual * (residual > 0 ? share : share - 1),
    descend(residuals, directions) {
      for (let row = 0; row < residuals.length; row++) {
        directions[row] = Math.max(share - 1, Math.min(share, residuals[row] * steepness));
      }
    },
    bestConstant: (residuals, lambda) =>
      (selectQuantile(residuals, share) * residuals.length) / (residuals.length + lambda),
  };
}

/** An interpolated quantile in linear time. It reorders `values`. */
function selectQuantile(values: Float64Array, share: number): number {
  const position = share * (values.length - 1);
  const rank = Math.floor(position);
  for (let low = 0, high = values.length; high - low > 1; ) {
    const pivot = values[(low + high) >> 1];
    const below = moveBelow(values, low, high, pivot);
    if (rank < below) high = below;
    else if (below > low) low = below;
    else {
      // The pivot is the least: set its equals aside, or the range would not shrink.
      for (let at = low; at < high; at++) {
        if (values[at] > pivot) continue;
        values[at] = values[low];
        values[low++] = pivot;
      }
      if (rank < low) break;
    }
  }
  let next = values[values.length - 1];
  for (let at = rank + 1; at < values.length; at++) if (values[at] < next) next = values[at];
  return values[rank] + (position - rank) * (next - values[rank]);
}

/** Moves what is below `pivot` to the front of the range, with no branch to mispredict, and says where it ends. */
function moveBelow(values: Float64Array, low: number, high: number, pivot: number): number {
  let end = low;
  for (let at = low; at < high; at++) {
    const value = values[at];
    values[at] = values[end];
    values[end] = value;
    end += +(value < pivot);
  }
  return end;
}
