/** Rows of `width` inputs, each with its target. */
export interface Examples {
  inputs: Float32Array;
  width: number;
  targets: Float64Array;
}

/** A weight for each of the first `weights.length` inputs. */
export interface LinearModel {
  weights: Float64Array;
  intercept: number;
}

export function linearOutput({ weights, intercept }: LinearModel, inputs: Float32Array, offset: number): number {
  let sum = intercept;
  for (let column = 0; column < weights.length; column++) sum += weights[column] * inputs[offset + column];
  return sum;
}

export function residualsOf(model: LinearModel, { inputs, width, targets }: Examples): Float64Array {
  return targets.map((target, row) => target - linearOutput(model, inputs, row * width));
}

/** Least squares, with just enough of a penalty that inputs which repeat each other do no harm. */
export function leastSquares(examples: Examples): LinearModel {
  const { width, targets } = examples;
  const ones = new Float64Array(targets.length).fill(1);
  const columns = columnsOf(examples, width, ones);
  const solve = solverFor(columns, (squares) => 1e-9 * squares + 1e-30);
  return asModel(solve(dots(columns, targets)));
}

/**
 * Least absolute error on the first `count` inputs, with an L2 `penalty`.
 *
 * The normal equations are factored once, and each round solves them for the signs of the
 * residuals, rounded off near zero. That costs far less than weighing and factoring them anew.
 */
export function leastAbsolute(examples: Examples, count: number, penalty: number, rounds = 16): LinearModel {
  const { inputs, width, targets } = examples;
  // Rows far out would otherwise decide the fit alone.
  const leverage = targets.map((_, row) => {
    let squares = 0;
    for (let at = row * width, end = at + count; at < end; at++) squares += inputs[at] * inputs[at];
    return 1 / Math.sqrt(Math.max(1, squares / count / 16));
  });
  const columns = columnsOf(examples, count, leverage);
  const solve = solverFor(columns, () => penalty);
  const weights = new Float64Array(count + 1);
  const residuals = targets.map((target, row) => target * leverage[row]);
  const pulls = new Float64Array(targets.length);
  for (let round = 0, softness = 2; round < rounds; round++, softness *= 0.75) {
    for (let row = 0; row < pulls.length; row++) pulls[row] = Math.max(-softness, Math.min(softness, residuals[row]));
    const change = solve(dots(columns, pulls).map((pull, at) => pull - penalty * softness * weights[at]));
    // Twice the plain step is the longest that is sure not to diverge.
    const stride = round === 0 ? 1 : 1.8;
    for (let at = 0; at <= count; at++) weights[at] += stride * change[at];
    subtractColumns(
      residuals,
      columns,
      change.map((amount) => stride * amount),
    );
  }
  return asModel(weights);
}

/** The first `count` inputs and a column of ones, each row multiplied by its factor. */
function columnsOf({ inputs, width }: Examples, count: number, factors: Float64Array): Float64Array[] {
  const columns = Array.from({ length: count }, () => new Float64Array(factors.length));
  for (let row = 0; row < factors.length; row++) {
    for (let at = 0; at < count; at++) columns[at][row] = factors[row] * inputs[row * width + at];
  }
  return [...columns, factors];
}

function asModel(solution: Float64Array): LinearModel {
  return { weights: solution.slice(0, -1), intercept: solution[solution.length - 1] };
}

/** Factors the normal equations by Cholesky's method, and returns what solves them for any right-hand side. */
function solverFor(columns: Float64Array[], penaltyFor: (squares: number) => number) {
  const size = columns.length;
  const lower = columns.map(() => new Float64Array(size));
  for (let row = 0; row < size; row++) {
    const products = dots(columns.slice(0, row + 1), columns[row]);
    for (let column = 0; column <= row; column++) {
      const product = products[column];
      let rest = product;
      for (let at = 0; at < column; at++) rest -= lower[row][at] * lower[column][at];
      lower[row][column] =
        column < row ? rest / lower[column][column] : Math.sqrt(Math.max(0, rest) + penaltyFor(product));
    }
  }
  return (sides: Float64Array): Float64Array => {
    const solution = sides.slice();
    for (let row = 0; row < size; row++) {
      for (let at = 0; at < row; at++) solution[row] -= lower[row][at] * solution[at];
      solution[row] /= lower[row][row];
    }
    for (let row = size - 1; row >= 0; row--) {
      for (let at = row + 1; at < size; at++) solution[row] -= lower[at][row] * solution[at];
      solution[row] /= lower[row][row];
    }
    return solution;
  };
}

/** Each column's dot product with `vector`. Four at a time share its loads, and their sums do not wait for each other. */
function dots(columns: Float64Array[], vector: Float64Array): Float64Array {
  const products = new Float64Array(columns.length + 3);
  for (let at = 0; at < columns.length; at += 4) {
    const [a, b = a, c = a, d = a] = columns.slice(at, at + 4);
    let sumA = 0;
    let sumB = 0;
    let sumC = 0;
    let sumD = 0;
    for (let row = 0; row < vector.length; row++) {
      const value = vector[row];
      sumA += a[row] * value;
      sumB += b[row] * value;
      sumC += c[row] * value;
      sumD += d[row] * value;
    }
    products.set([sumA, sumB, sumC, sumD], at);
  }
  return products.subarray(0, columns.length);
}

function subtractColumns(vector: Float64Array, columns: Float64Array[], amounts: Float64Array): void {
  for (let at = 0; at < columns.length; at += 4) {
    const [a, b = a, c = a, d = a] = columns.slice(at, at + 4);
    const ofA = amounts[at];
    const ofB = at + 1 < amounts.length ? amounts[at + 1] : 0;
    const ofC = at + 2 < amounts.length ? amounts[at + 2] : 0;
    const ofD = at + 3 < amounts.length ? amounts[at + 3] : 0;
    for (let row = 0; row < vector.length; row++)
      vector[row] -= ofA * a[row] + ofB * b[row] + ofC * c[row] + ofD * d[row];
  }
}
