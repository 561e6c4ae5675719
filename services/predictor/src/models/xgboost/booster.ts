import { quantile } from '@cloudtick/kernel';

const BINS = 32;
const LEAST_LEAF_ROWS = 10;

/** A branch sends a row left if its `feature` is at most `threshold`. */
export type Tree = { value: number } | { feature: number; threshold: number; left: Tree; right: Tree };

export interface Forest {
  base: number;
  trees: Tree[];
}

export interface Boosting {
  /** The quantile to fit; 0.5 is absolute-error loss. */
  share: number;
  trees: number;
  depth: number;
  rate: number;
}

/** Gradient-boosted trees with histogram splits. `inputs` holds one row of features per target. */
export function boost(inputs: Float32Array, targets: Float64Array, { share, trees, depth, rate }: Boosting): Forest {
  const width = inputs.length / targets.length;
  const cuts = Array.from({ length: width }, (_, feature) => {
    const sorted = Float32Array.from(targets, (_target, row) => inputs[row * width + feature]).sort();
    return [
      ...new Set(
        Array.from({ length: BINS - 1 }, (_cut, bin) => sorted[Math.floor(((bin + 1) * sorted.length) / BINS)]),
      ),
    ];
  });
  const bins = Uint8Array.from(inputs, (value, at) => cuts[at % width].findLastIndex((cut) => cut < value) + 1);
  const base = quantile(targets, share);
  const residuals = targets.map((target) => target - base);

  function bestSplit(rows: number[]): { feature: number; bin: number } | undefined {
    const sums = new Float64Array(width * BINS);
    const counts = new Int32Array(width * BINS);
    let total = 0;
    for (const row of rows) {
      const gradient = residuals[row] > 0 ? share : share - 1;
      total += gradient;
      for (let feature = 0; feature < width; feature++) {
        const cell = feature * BINS + bins[row * width + feature];
        sums[cell] += gradient;
        counts[cell]++;
      }
    }
    let best: { feature: number; bin: number } | undefined;
    let bestScore = (total * total) / (rows.length + 1);
    for (let feature = 0; feature < width; feature++) {
      for (let bin = 0, sum = 0, count = 0; bin < cuts[feature].length; bin++) {
        sum += sums[feature * BINS + bin];
        count += counts[feature * BINS + bin];
        if (Math.min(count, rows.length - count) < LEAST_LEAF_ROWS) continue;
        const score = (sum * sum) / (count + 1) + ((total - sum) * (total - sum)) / (rows.length - count + 1);
        if (score > bestScore) [best, bestScore] = [{ feature, bin }, score];
      }
    }
    return best;
  }

  function grow(rows: number[], levels: number): Tree {
    const split = levels > 0 ? bestSplit(rows) : undefined;
    if (!split) {
      const value =
        rate *
        quantile(
          rows.map((row) => residuals[row]),
          share,
        );
      for (const row of rows) residuals[row] -= value;
      return { value };
    }
    const { feature, bin } = split;
    const side = (left: boolean) =>
      grow(
        rows.filter((row) => bins[row * width + feature] <= bin === left),
        levels - 1,
      );
    return { feature, threshold: cuts[feature][bin], left: side(true), right: side(false) };
  }

  return { base, trees: Array.from({ length: trees }, () => grow([...targets.keys()], depth)) };
}
