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
  return asModel(solve(columns.map((column) => dot(column, targets))));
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
    return 1 / Math.sqrt(Math.max(1, squares / count / 4));
  });
  const columns = columnsOf(examples, count, leverage);
  const solve = solverFor(columns, () => penalty);
  const weights = new Float64Array(count + 1);
  const residuals = targets.map((target, row) => target * leverage[row]);
  const pulls = new Float64Array(targets.length);
  for (let round = 0, softness = 2; round < rounds; round++, softness *= 0.75) {
    for (let row = 0; row < pulls.length; row++) pulls[row] = Math.max(-softness, Math.min(softness, residuals[row]));
    const change = solve(columns.map((column, at) => dot(column, pulls) - penalty * softness * weights[at]));
    // Twice the plain step is the longest that is sure not to diverge.
    const stride = round === 0 ? 1 : 1.8;
    for (const [at, column] of columns.entries()) {
      const amount = stride * change[at];
      weights[at] += amount;
      for (let row = 0; row < residuals.length; row++) residuals[row] -= amount * column[row];
    }
  }
  return asModel(weights);
}

/** The first `count` inputs and a column of ones, each row multiplied by its factor. */
function columnsOf({ inputs, width }: Examples, count: number, factors: Float64Array): Float64Array[] {
  const columns = Array.from({ length: count }, (_, at) => {
    const column = new Float64Array(factors.length);
    for (let row = 0; row < column.length; row++) column[row] = factors[row] * inputs[row * width + at];
    return column;
  });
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
    for (let column = 0; column <= row; column++) {
      const product = dot(columns[row], columns[column]);
      let rest = product;
      for (let at = 0; at < column; at++) rest -= lower[row][at] * lower[column][at];
      lower[row][column] =
        column < row ? rest / lower[column][column] : Math.sqrt(Math.max(0, rest) + penaltyFor(product));
    }
  }
  return (sides: number[]): Float64Array => {
    const solution = Float64Array.from(sides);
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

function dot(a: Float64Array, b: Float64Array): number {
  let even = 0;
  let odd = a.length % 2 === 1 ? a[a.length - 1] * b[a.length - 1] : 0;
  for (let at = 1; at < a.length; at += 2) {
    even += a[at - 1] * b[at - 1];
    odd += a[at] * b[at];
  }
  return even + odd;
}
