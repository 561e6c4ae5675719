import { type Binned, LANES } from './bins.ts';
import type { Tree } from './forest.ts';
import type { Loss } from './loss.ts';

/** XGBoost makes no split that gains less. */
const LEAST_GAIN = 1e-6;
const TWO_TO_52 = 4_503_599_627_370_496;

export interface Growth {
  loss: Loss;
  depth: number;
  /** The share of a leaf's best value that is applied. */
  rate: number;
  /** The L2 penalty on leaf values. */
  lambda: number;
  leastLeafRows: number;
}

/**
 * Grows trees on histograms.
 *
 * A histogram cell is one float that holds both a count and a sum: each row adds `rowUnit` plus its
 * direction as a whole number. That halves the memory traffic, and makes every sum exact, so a
 * node's histogram is exactly its parent's minus its sibling's.
 */
export class Grower {
  private readonly packed: Float64Array;
  /** The rows of each node lie together: those that it learns from here, the others in `bystanders`. */
  private readonly learners: Int32Array;
  private readonly bystanders: Int32Array;
  private readonly spare: Int32Array;
  private readonly leafResiduals: Float64Array;
  /** One for the root, and one for each level's smaller child. */
  private readonly histograms: Float64Array[];
  private readonly stride: number;
  private readonly rowUnit: number;
  private leastGain = 0;
  private sampled: number[] = [];
  private tree: Tree = { feature: [], value: [], left: [] };
  private readonly split = { group: 0, lane: 0, bin: 0, leftTotal: 0 };

  constructor(
    private readonly table: Binned,
    /** Each tree's output is taken off these. */
    private readonly residuals: Float64Array,
    private readonly growth: Growth,
  ) {
    const { rows, groups, cuts } = table;
    this.packed = new Float64Array(rows);
    this.learners = new Int32Array(rows);
    this.bystanders = new Int32Array(rows);
    this.spare = new Int32Array(rows);
    this.leafResiduals = new Float64Array(rows);
    this.stride = Math.max(...cuts.map(({ length }) => length)) + 1;
    this.histograms = Array.from({ length: growth.depth }, () => new Float64Array(groups.length * LANES * this.stride));
    this.rowUnit = Number(1n << BigInt(20 + Math.clz32(rows)));
  }

  /** Grows a tree on the rows marked 1 in `learns`, splitting only on the features of the `sampled` groups. */
  grow(learns: Uint8Array, sampled: number[]): Tree {
    const { packed, learners, bystanders, rowUnit } = this;
    this.growth.loss.descend(this.residuals, packed);
    let count = 0;
    let mass = 0;
    for (let row = 0; row < packed.length; row++) {
      learners[count] = row;
      bystanders[row - count] = row;
      count += learns[row];
      mass += learns[row] * Math.abs(packed[row]);
    }
    // No sum of directions may come near half a row's unit, or it would spill into the count.
    const gain = mass > 0 ? rowUnit / 4 / mass : 0;
    let total = 0;
    for (let at = 0; at < count; at++) {
      const row = learners[at];
      packed[row] = rowUnit + Math.trunc(packed[row] * gain);
      total += packed[row];
    }
    this.leastGain = LEAST_GAIN * gain * gain;
    this.sampled = sampled;
    this.tree = { feature: [0], value: [0], left: [0] };
    this.fill(this.histograms[0], 0, count);
    this.growNode(0, 0, this.histograms[0], total, 0, count, 0, packed.length - count);
    return this.tree;
  }

  private growNode(
    node: number,
    level: number,
    histogram: Float64Array,
    total: number,
    from: number,
    to: number,
    othersFrom: number,
    othersTo: number,
  ): void {
    const { tree, growth, table } = this;
    if (level === growth.depth || !this.findSplit(histogram, total, to - from)) {
      tree.value[node] = this.closeLeaf(from, to, othersFrom, othersTo);
      return;
    }
    const { group, lane, bin, leftTotal } = this.split;
    const feature = group + lane * table.groups.length;
    const left = tree.left.length;
    tree.feature[node] = feature;
    tree.value[node] = table.cuts[feature][bin];
    tree.left[node] = left;
    tree.feature.push(0, 0);
    tree.value.push(0, 0);
    tree.left.push(0, 0);
    const middle = partition(this.learners, from, to, table.groups[group], 8 * lane, bin, this.spare);
    const othersMiddle = partition(
      this.bystanders,
      othersFrom,
      othersTo,
      table.groups[group],
      8 * lane,
      bin,
      this.spare,
    );
    const smaller = this.histograms[level + 1];
    const leftIsSmaller = middle - from <= to - middle;
    if (level + 1 < growth.depth) {
      this.fill(smaller, leftIsSmaller ? from : middle, leftIsSmaller ? middle : to);
      subtract(histogram, smaller, this.sampled.length * LANES * this.stride);
    }
    // The smaller child goes first, because the larger one's children reuse its histogram.
    const rightTotal = total - leftTotal;
    if (leftIsSmaller) this.growNode(left, level + 1, smaller, leftTotal, from, middle, othersFrom, othersMiddle);
    const rightHistogram = leftIsSmaller ? histogram : smaller;
    this.growNode(left + 1, level + 1, rightHistogram, rightTotal, middle, to, othersMiddle, othersTo);
    if (!leftIsSmaller) this.growNode(left, level + 1, histogram, leftTotal, from, middle, othersFrom, othersMiddle);
  }

  private fill(histogram: Float64Array, from: number, to: number): void {
    const { sampled, stride, learners, packed } = this;
    histogram.fill(0, 0, sampled.length * LANES * stride);
    for (let slot = 0; slot < sampled.length; slot++) {
      const words = this.table.groups[sampled[slot]];
      const first = slot * LANES * stride;
      for (let at = from; at < to; at++) {
        const row = learners[at];
        const amount = packed[row];
        const word = words[row];
        histogram[(first + (word & 255)) | 0] += amount;
        histogram[(first + stride + ((word >> 8) & 255)) | 0] += amount;
        histogram[(first + 2 * stride + ((word >> 16) & 255)) | 0] += amount;
        histogram[(first + 3 * stride + (word >>> 24)) | 0] += amount;
      }
    }
  }

  /** Leaves the split of greatest gain in `this.split`, if any gains. */
  private findSplit(histogram: Float64Array, total: number, count: number): boolean {
    const { sampled, stride, rowUnit, split } = this;
    const { lambda, leastLeafRows } = this.growth;
    if (count < 2 * leastLeafRows) return false;
    // Counts stay in row units here. Adding this and taking it off again rounds to a whole number of them.
    const rounder = 1.5 * TWO_TO_52 * rowUnit;
    const penalty = lambda * rowUnit;
    const weights = count * rowUnit + 2 * penalty;
    const sum = total - count * rowUnit;
    const least = (leastLeafRows - 0.5) * rowUnit;
    const most = (count - leastLeafRows + 0.5) * rowUnit;
    const unsplit = ((sum * sum) / (count + lambda) + this.leastGain) / rowUnit;
    let best = unsplit;
    for (let slot = 0; slot < sampled.length * LANES; slot++) {
      const first = slot * stride;
      let cell = first;
      let leftTotal = histogram[cell];
      while (leftTotal < least) leftTotal += histogram[++cell];
      // The cells of a feature add up to `total`, which is past `most`, so neither loop runs off their end.
      for (; leftTotal < most; leftTotal += histogram[++cell]) {
        const leftUnits = leftTotal + rounder - rounder;
        const leftSum = leftTotal - leftUnits;
        const leftWeight = leftUnits + penalty;
        const rightWeight = weights - leftWeight;
        const score = leftSum * leftSum * rightWeight + (sum - leftSum) * (sum - leftSum) * leftWeight;
        if (score <= best * (leftWeight * rightWeight) || histogram[cell] === 0) continue;
        best = score / (leftWeight * rightWeight);
        split.group = sampled[Math.floor(slot / LANES)];
        split.lane = slot % LANES;
        split.bin = cell - first;
        split.leftTotal = leftTotal;
      }
    }
    return best > unsplit;
  }

  private closeLeaf(from: number, to: number, othersFrom: number, othersTo: number): number {
    if (from === to) return 0;
    const { learners, bystanders, residuals, leafResiduals } = this;
    const { loss, rate, lambda } = this.growth;
    for (let at = from; at < to; at++) leafResiduals[at] = residuals[learners[at]];
    const value = rate * loss.bestConstant(leafResiduals.subarray(from, to), lambda);
    for (let at = from; at < to; at++) residuals[learners[at]] -= value;
    for (let at = othersFrom; at < othersTo; at++) residuals[bystanders[at]] -= value;
    return value;
  }
}

/** Moves the rows in bins up to `lastBin` to the front, keeping their order, and says where the others start. */
function partition(
  rows: Int32Array,
  from: number,
  to: number,
  words: Int32Array,
  shift: number,
  lastBin: number,
  spare: Int32Array,
) {
  let left = from;
  let right = 0;
  for (let at = from; at < to; at++) {
    const row = rows[at];
    const goesRight = (lastBin - ((words[row] >> shift) & 255)) >>> 31;
    rows[left] = row;
    spare[right] = row;
    left += 1 - goesRight;
    right += goesRight;
  }
  for (let at = 0; at < right; at++) rows[left + at] = spare[at];
  return left;
}

/** `cells` is a multiple of four. */
function subtract(histogram: Float64Array, part: Float64Array, cells: number): void {
  for (let cell = 0; cell < cells; cell += 4) {
    histogram[cell] -= part[cell];
    histogram[cell + 1] -= part[cell + 1];
    histogram[cell + 2] -= part[cell + 2];
    histogram[cell + 3] -= part[cell + 3];
  }
}
