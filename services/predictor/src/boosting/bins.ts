/** Cuts are placed by at most this many rows; more would hardly move them. */
const MOST_SAMPLED_ROWS = 2048;

/** A table whose values have been replaced by the numbers of their bins. */
export interface Binned {
  rows: number;
  width: number;
  /** Feature by feature. A value in bin `b` is below `cuts[feature][b]`, and not below the cut before it. */
  bins: Uint8Array[];
  cuts: Float32Array[];
}

/** `inputs` holds rows of `width` values. A feature with few distinct values gets a bin for each. */
export function binFeatures(inputs: Float32Array, width: number, mostBins: number): Binned {
  const rows = inputs.length / width;
  const column = new Float32Array(rows);
  const binned: Binned = { rows, width, bins: [], cuts: [] };
  for (let feature = 0; feature < width; feature++) {
    for (let row = 0; row < rows; row++) column[row] = inputs[row * width + feature];
    const cuts = cutsOf(column, mostBins);
    binned.cuts.push(cuts);
    binned.bins.push(binsOf(column, cuts));
  }
  return binned;
}

function cutsOf(column: Float32Array, mostBins: number): Float32Array {
  const count = Math.min(column.length, MOST_SAMPLED_ROWS, 32 * mostBins);
  const sample = new Float32Array(count);
  // Steps of the golden ratio spread the sample evenly without falling in with a period of the data.
  for (let at = 0; at < count; at++) {
    sample[at] = column[count === column.length ? at : Math.floor(((at * 0.6180339887498949) % 1) * column.length)];
  }
  sample.sort();
  const distinct = sample.filter((value, at) => at > 0 && value > sample[at - 1]);
  if (distinct.length < mostBins) return distinct;
  const cuts: number[] = [];
  for (let bin = 1, last = sample[0]; bin < mostBins; bin++) {
    // Bins are narrower towards both ends, where the rare rows that matter most lie.
    const cut = sample[Math.floor((count * (1 - Math.cos((Math.PI * bin) / mostBins))) / 2)];
    if (cut > last) cuts.push(cut);
    last = cut;
  }
  return Float32Array.from(cuts);
}

function binsOf(column: Float32Array, cuts: Float32Array): Uint8Array {
  const firstStride = 1 << (31 - Math.clz32(cuts.length || 1));
  const padded = new Float32Array(2 * firstStride).fill(Number.NaN);
  padded.set(cuts);
  const bins = new Uint8Array(column.length);
  for (let row = 0; row < column.length; row++) {
    const value = column[row];
    let bin = 0;
    // A binary search with no branch to mispredict.
    for (let stride = firstStride; stride > 0; stride >>= 1) bin += stride & -(padded[bin + stride - 1] <= value);
    bins[row] = bin;
  }
  return bins;
}
