import { Random } from '@cloudtick/kernel';
import * as z from 'zod';
import { examplesOf, type ScaledExamples } from '../features/examples.ts';
import { periodsOf } from '../features/periods.ts';
import { LAGS, relativeFeatures, SIGNED_FEATURES } from '../features/relative.ts';
import type { Trained, Training } from '../forecaster.ts';
import { type Examples, type LinearModel, leastAbsolute } from '../linear/regression.ts';
import type { Head } from '../onnx/graph.ts';
import { trainDirect } from './direct.ts';

const LINEAR_PENALTY = 200;
/** Keeps the logarithm of an error of 0 finite. In units of volatility. */
const ERROR_FLOOR = 0.1;

export const rowsParam = z.int().min(10).max(1_000_000).default(10_000).describe('The most examples to learn from.');

/** Trains a model of the median and of the size of its error, on the default features. */
export function trainRelative(
  model: string,
  training: Training,
  rows: number,
  fit: (examples: ScaledExamples, random: Random) => Head,
): Promise<Trained> {
  const { histories, seed } = training;
  const periods = periodsOf(histories);
  const features = relativeFeatures({ periods });
  // Many short series say little more than a few, and would make every early training a full-sized one.
  const mostRows = Math.min(rows, 2 * Math.max(...histories.map(({ values }) => values.length)));
  return trainDirect(training, {
    model,
    features: { kind: 'relative', periods },
    outputs: ['median', 'log_spread'],
    borrows: true,
    fit: (ahead) =>
      fit(examplesOf(features, histories, ahead, { mostRows, firstOrigin: LAGS }), new Random(seed, model, ahead)),
  });
}

/** What the other models start from. It extrapolates, which trees cannot, and needs few examples. */
export function linearStart(examples: Examples): LinearModel {
  return leastAbsolute(examples, SIGNED_FEATURES, LINEAR_PENALTY);
}

export function logSpread(error: number): number {
  return Math.log(Math.abs(error) + ERROR_FLOOR);
}
