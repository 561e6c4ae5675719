import * as z from 'zod';
import { defineLearner, type ModelDefinition, type Trained, type Training } from '../forecaster.ts';
import { openModel } from '../serving/open.ts';
import { arima } from './arima.ts';
import { linear } from './linear.ts';
import { lstm } from './lstm.ts';
import { lastValue, seasonalNaive } from './naive.ts';
import { paperXgboost } from './paper-xgboost.ts';
import { xgboost } from './xgboost.ts';

/** The simplest first, which wins a tie. */
const CANDIDATES: ModelDefinition[] = [lastValue, seasonalNaive, linear, arima, xgboost, lstm, paperXgboost];
/** The folds together cover this share of the history, at its end. */
const JUDGED_SHARE = 0.3;
const MOST_JUDGED_ROWS = 2000;

const names = CANDIDATES.map(({ name }) => name);

export const auto = defineLearner({
  name: 'auto',
  description: 'Whichever model has the least absolute error in time-series cross-validation.',
  params: z.strictObject({
    candidates: z.array(z.enum(names)).min(1).default(names.slice(0, -1)).describe('The models to choose from.'),
    folds: z.int().min(1).max(20).default(3).describe('How many stretches are forecast, each from the past before it.'),
  }),
  async train({ candidates, folds }, training) {
    const scored = [];
    for (const model of CANDIDATES.filter(({ name }) => candidates.includes(name))) {
      scored.push({ model, mae: await crossValidate(model, training, folds) });
    }
    const ranked = scored.toSorted((a, b) => a.mae - b.mae);
    const scores = ranked.map(({ model, mae }) => `${model.name} ${Number(mae.toPrecision(4))}`).join(', ');
    const trained = await trainDefault(ranked[0].model, training);
    return { ...trained, note: `chose ${trained.model} by cross-validated MAE (${scores})` };
  },
});

function trainDefault(model: ModelDefinition, training: Training): Promise<Trained> | Trained {
  return 'train' in model ? model.train(model.params.parse({}), training) : { model: model.name };
}

/** The mean absolute error at the furthest step. */
async function crossValidate(candidate: ModelDefinition, training: Training, folds: number): Promise<number> {
  const [history] = training.histories;
  const { values, stepMs } = history;
  const steps = training.steps.slice(-1);
  const [ahead] = steps;
  const foldRows = Math.max(
    1,
    Math.min(MOST_JUDGED_ROWS, Math.floor((JUDGED_SHARE * (values.length - ahead)) / folds)),
  );
  let error = 0;
  let count = 0;
  for (let fold = 1; fold <= folds; fold++) {
    const firstOrigin = values.length - ahead - fold * foldRows;
    if (firstOrigin < 1) break;
    const histories = [{ ...history, values: values.subarray(0, firstOrigin + 1) }];
    const trained = await trainDefault(candidate, { ...training, histories, steps });
    const model = await openModel(trained, { steps, stepMs, device: 'cpu' });
    const queries = Array.from({ length: foldRows }, (_, row) => ({ history, origin: firstOrigin + row }));
    const { median } = await model.predict(queries).finally(() => model.close());
    error += median.reduce((sum, value, row) => sum + Math.abs(values[firstOrigin + row + ahead] - value), 0);
    count += foldRows;
  }
  return error / Math.max(1, count);
}
