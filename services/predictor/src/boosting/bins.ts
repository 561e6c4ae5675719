/** Cuts are placed by at most this many rows; more would hardly move them. */
const MOST_SAMPLED_ROWS = 2048;

/** The bins of this many features share one 32-bit word, so that one load serves them all. */
export const LANES = 4;

/** A table whose values have been replaced by the numbers of their bins. */
export interface Binned {
  rows: number;
  /** Each group has a word for each row. Byte `lane` of group `g` belongs to feature `g + lane * groups.length`. */
  groups: Int32Array[];
  /** A value in bin `b` is below `cuts[feature][b]`, and not below the cut before it. */
  cuts: Float32Array[];
}

/** `inputs` holds rows of `width` values. A feature with few distinct values gets a bin for each, up to 256. */
export function binFeatures(inputs: Float32Array, width: number, mostBins: number): Binned {
  const rows = inputs.length / width;
  const column = new Float32Array(rows);
  const groups = Array.from({ length: Math.ceil(width / LANES) }, () => new Int32Array(rows));
  const cuts: Float32Array[] = [];
  for (let feature = 0; feature < width; feature++) {
    for (let row = 0; row < rows; row++) column[row] = inputs[row * width + feature];
    cuts.push(cutsOf(column, mostBins));
    writeBins(column, cuts[feature], groups[feature % groups.length], 8 * Math.floor(feature / groups.length));
  }
  return { rows, groups, cuts };
}

function cutsOf(column: Float32Array, mostBins: number): Float32Array {
  const count = Math.min(column.length, MOST_SAMPLED_ROWS, 32 * mostBins);
  const sample = new Float32Array(count);
  // Steps of the golden ratio spread the sample evenly without falling in with a period of the data.
  for (let at = 0; at < count; at++) {
    sample[at] = column[count === column.length ? at : Math.floor(((at * 0.6180339887498949) % 1) * column.length)];
  }
  sample.sort();
  const distinct: number[] = [];
  for (let at = 1; at < count && distinct.length < mostBins; at++)
    if (sample[at] > sample[at - 1]) distinct.push(sample[at]);
  if (distinct.length < mostBins) return Float32Array.from(distinct);
  const cuts: number[] = [];
  for (let bin = 1, last = sample[0]; bin < mostBins; bin++) {
    // Bins are narrower towards both ends, where the rare rows that matter most lie.
    const cut = sample[Math.floor((count * (1 - Math.cos((Math.PI * bin) / mostBins))) / 2)];
    if (cut > last) cuts.push(cut);
    last = cut;
  }
  return Float32Array.from(cuts);
}

function writeBins(column: Float32Array, cuts: Float32Array, words: Int32Array, shift: number): void {
  const firstStride = 1 << (31 - Math.clz32(cuts.length || 1));
  const padded = new Float32Array(2 * firstStride).fill(Number.NaN);
  padded.set(cuts);
  for (let row = 0; row < column.length; row++) {
    const value = column[row];
    let bin = 0;
    // A binary search with no branch to mispredict.
    for (let stride = firstStride; stride > 0; stride >>= 1) bin += stride & -(padded[bin + stride - 1] <= value);
    words[row] |= bin << shift;
  }
}
