import { Random } from '@cloudtick/kernel';
import type { Binned } from './bins.ts';
import type { Forest, Tree } from './forest.ts';
import { Grower, type Growth } from './grower.ts';

export interface Boosting extends Growth {
  trees: number;
  /** The shares of the rows and of the features that each tree sees. */
  rowShare?: number;
  featureShare?: number;
  random?: Random;
  /** Rows marked 1 are not learnt from. Boosting stops once `patience` trees in a row have not helped them. */
  stopping?: { heldOut: Uint8Array; patience: number };
}

/** Gradient-boosted trees as XGBoost's `hist` method grows them, and what they leave of each target. */
export function boost(
  table: Binned,
  targets: Float64Array,
  boosting: Boosting,
): { forest: Forest; residuals: Float64Array } {
  const { loss, stopping, rowShare = 1, featureShare = 1, random = new Random(0, 'boosting') } = boosting;
  const { rows } = table;
  const heldOut = stopping?.heldOut ?? new Uint8Array(rows);
  const judges = Int32Array.from(heldOut.keys()).filter((row) => heldOut[row]);
  const learnt = targets.filter((_, row) => !heldOut[row]);
  const base = learnt.length > 0 ? loss.bestConstant(learnt, 0) : 0;
  const residuals = targets.map((target) => target - base);
  const grower = new Grower(table, residuals, boosting);
  // Each tree reads its sample from a different place in one long row of coin tosses.
  const tosses = new Uint8Array(2 * rows).map(() => Number(random.next() < rowShare));
  const learns = new Uint8Array(rows);
  const groups = [...table.groups.keys()];
  const heldOutCost = () => {
    let cost = 0;
    for (let at = 0; at < judges.length; at++) cost += loss.cost(residuals[judges[at]]);
    return cost;
  };

  const trees: Tree[] = [];
  const best = { trees: 0, cost: heldOutCost(), residuals: residuals.slice() };
  while (trees.length < boosting.trees && trees.length - best.trees < (stopping?.patience ?? 1)) {
    const shift = random.integer(0, rows);
    for (let row = 0; row < rows; row++) learns[row] = tosses[shift + row] & ~heldOut[row];
    random.shuffle(groups);
    const sampled = groups.slice(0, Math.ceil(featureShare * groups.length)).sort((a, b) => a - b);
    trees.push(grower.grow(learns, sampled));
    const cost = heldOutCost();
    if (stopping && cost >= best.cost) continue;
    best.trees = trees.length;
    best.cost = cost;
    best.residuals.set(residuals);
  }
  return { forest: { base, trees: trees.slice(0, best.trees) }, residuals: best.residuals };
}
