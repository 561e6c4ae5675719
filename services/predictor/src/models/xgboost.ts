import type { Random } from '@cloudtick/kernel';
import * as z from 'zod';
import { binFeatures } from '../boosting/bins.ts';
import { boost } from '../boosting/boost.ts';
import { blend, type Forest } from '../boosting/forest.ts';
import { type Loss, quantileLoss, squaredLoss } from '../boosting/loss.ts';
import { heldOutRows, type ScaledExamples } from '../features/examples.ts';
import { defineLearner } from '../forecaster.ts';
import { type LinearModel, residualsOf } from '../linear/regression.ts';
import { forestHead, linearHead, sumOfHeads } from '../onnx/heads.ts';
import { linearStart, logSpread, rowsParam, trainRelative } from './relative-model.ts';

const BINS = 32;
const FOLDS = 7;
/** In units of volatility. */
const SOFTNESS = 0.5;
/** The members with a linear start get more than half the weight only if that cuts the error to this share. */
const CLEAR_GAIN = 0.95;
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
function fitBoosters(
  examples: ScaledExamples,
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
  const leastLeafRows = Math.max(3, Math.min(10, Math.round(targets.length / 40)));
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
  const weights = weightsOf(
    fits.map(({ residuals }) => residuals),
    examples.scales,
    loss,
  );
  const errors = blendOf(
    fits.map(({ residuals }) => residuals),
    weights,
  ).map(logSpread);
  const spread = boost(table, errors, {
    ...SAMPLING,
    loss: squaredLoss,
    trees: 100,
    featureShare: 0.5,
    depth: 3,
    rate: 0.15,
    leastLeafRows: 4 * leastLeafRows,
    random,
    stopping: { ...stoppingOn(0), patience: 10 },
  });
  const startShare = weights.reduce((sum, weight, member) => (member % 2 === 0 ? sum + weight : sum), 0);
  return {
    linear: { weights: start.weights.map((weight) => startShare * weight), intercept: startShare * start.intercept },
    forests: [
      blend(
        fits.map(({ forest }) => forest),
        weights,
      ),
      spread.forest,
    ],
  };
}

/** Even, unless the linear start clearly helps: trees alone are slow to learn a rare, large jump such as a nightly job's. */
function weightsOf(residuals: Float64Array[], scales: Float64Array, loss: Loss): number[] {
  if (residuals.length === 1) return [1];
  const counts = [Math.ceil(residuals.length / 2), Math.floor(residuals.length / 2)];
  const largest = scales.reduce((most, scale) => Math.max(most, scale), 0);
  const options = [0.5, 0.75, 1].map((share) => {
    const weights = residuals.map((_, member) => (member % 2 === 0 ? share : 1 - share) / counts[member % 2]);
    const cost = blendOf(residuals, weights).reduce(
      (sum, residual, row) => sum + loss.cost((residual * scales[row]) / largest),
      0,
    );
    return { weights, cost };
  });
  return options.reduce((best, option) => (option.cost < CLEAR_GAIN * best.cost ? option : best)).weights;
}

function blendOf(columns: Float64Array[], weights: number[]): Float64Array {
  return columns[0].map((_, row) => weights.reduce((sum, weight, at) => sum + weight * columns[at][row], 0));
}
