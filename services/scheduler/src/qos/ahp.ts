/** The mean consistency index of random matrices, by their size from 3 on. */
const RANDOM_INDEX = [0.58, 0.9, 1.12, 1.24, 1.32, 1.41, 1.45, 1.49, 1.51, 1.54, 1.56, 1.58, 1.59];

export const MOST_CRITERIA = RANDOM_INDEX.length + 2;
export const MOST_INCONSISTENCY = 0.1;

/** The analytic hierarchy process on a square matrix of pairwise judgements, by the summation method. */
export function weighByAhp(matrix: number[][]): { weights: number[]; consistencyRatio: number } {
  const size = matrix.length;
  const columnSums = matrix.map((_, column) => sumOf(matrix.map((row) => row[column])));
  const weights = matrix.map((row) => sumOf(row.map((cell, column) => cell / columnSums[column])) / size);
  const eigenvalue =
    sumOf(matrix.map((row, at) => sumOf(row.map((cell, column) => cell * weights[column])) / weights[at])) / size;
  return { weights, consistencyRatio: size < 3 ? 0 : (eigenvalue - size) / (size - 1) / RANDOM_INDEX[size - 3] };
}

function sumOf(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0);
}
