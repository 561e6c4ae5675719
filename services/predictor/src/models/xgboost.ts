import type { Random } from '@cloudtick/kernel';
import * as z from 'zod';
import { binFeatures } from '../boosting/bins.ts';
import { boost } from '../boosting/boost.ts';
import { type Forest, meanForest } from '../boosting/forest.ts';
import { quantileLoss, squaredLoss } from '../boosting/loss.ts';
import { heldOutRows } from '../features/examples.ts';
import { defineLearner } from '../forecaster.ts';
import { type Examples, type LinearModel, residualsOf } from '../linear/regression.ts';
import { forestHead, linearHead, sumOfHeads } from '../onnx/heads.ts';
import { linearStart, logSpread, rowsParam, trainRelative } from './relative-model.ts';

const BINS = 32;
const FOLDS = 7;
/** In units of volatility. */
const SOFTNESS = 0.5;
const SAMPLING = { lambda: 20, rowShare: 0.6, featureShare: 0.3 };

const params = z.strictObject({
  loss: z
    .enum(['absolute', 'squared', 'quantile'])
    .default('absolute')
    .describe('Fit the median, the mean or a quantile.'),
  quantile: z.number().gt(0).lt(1).default(0.9).describe('The quantile that the quantile loss fits.'),
  trees: z.int().min(1).max(5000).default(300).describe('The most boosting rounds.'),
  patience: z.int().min(1).default(15).describe('Stop after this many rounds with no gain on held-out rows.'),
  depth: z.int().min(1).max(10).default(6).describe('Levels in each tree.'),
  rate: z.number().gt(0).max(1).default(0.12).describe('The learning rate.'),
  members: z.int().min(1).max(FOLDS).default(4).describe('Boosters to average. Each holds out different rows.'),
  rows: rowsParam,
});

export const xgboost = defineLearner({
  name: 'xgboost',
  description: 'Gradient-boosted trees on lags, rolling statistics, earlier cycles and the calendar.',
  params,
  shareable: true,
  train: (settings, training) =>
    trainRelative('xgboost', training, settings.rows, (examples, random) => {
      const { linear, forests } = fitBoosters(examples, settings, random);
      return sumOfHeads(linearHead(linear, examples.width, forests.length), forestHead(forests));
    }),
});

/**
 * Every other member boosts what a linear model leaves, and the rest start from nothing: the two
 * kinds err differently, so their mean beats either. A last forest learns how large the errors are.
 */
export function fitBoosters(
  examples: Examples,
  { members, patience, ...settings }: z.output<typeof params>,
  random: Random,
): { linear: LinearModel; forests: Forest[] } {
  const { inputs, width, targets } = examples;
  const table = binFeatures(inputs, width, BINS);
  const start = linearStart(examples);
  const leftByStart = residualsOf(start, examples);
  const share = settings.loss === 'quantile' ? settings.quantile : 0.5;
  const loss = settings.loss === 'squared' ? squaredLoss : quantileLoss(share, SOFTNESS);
  const stoppingOn = (fold: number) => ({ heldOut: heldOutRows(targets.length, fold % FOLDS, FOLDS), patience });
  const leastLeafRows = Math.max(3, Math.min(20, Math.round(targets.length / 40)));
  const fits = Array.from({ length: members }, (_, member) =>
    boost(table, member % 2 === 0 ? leftByStart : targets, {
      ...settings,
      ...SAMPLING,
      loss,
      leastLeafRows,
      random,
      stopping: stoppingOn(1 + 3 * member),
    }),
  );
  const errors = targets.map((_, row) =>
    logSpread(fits.reduce((sum, { residuals }) => sum + residuals[row], 0) / members),
  );
  const spread = boost(table, errors, {
    ...SAMPLING,
    loss: squaredLoss,
    trees: 60,
    depth: 3,
    rate: 0.15,
    leastLeafRows: 2 * leastLeafRows,
    random,
    stopping: { ...stoppingOn(0), patience: 10 },
  });
  const startShare = Math.ceil(members / 2) / members;
  return {
    linear: { weights: start.weights.map((weight) => startShare * weight), intercept: startShare * start.intercept },
    forests: [meanForest(fits.map(({ forest }) => forest)), spread.forest],
  };
}
