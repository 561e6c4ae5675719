import { State } from '@cloudtick/kernel';
import type { History, ModelDefinition, Trained } from '../forecaster.ts';
import type { Device } from '../onnx/session.ts';
import { Band } from '../serving/band.ts';
import { type Model, stepsUpTo } from '../serving/model.ts';
import { openModel } from '../serving/open.ts';
import { ruleModel } from '../serving/rule-model.ts';

const TRAINING_SHARE = 0.8;
/** Training rows that are forecast too, so that the band is calibrated when the test begins. */
const WARM_UP_ROWS = 500;
const BATCH_QUERIES = 4096;

export interface Trial {
  definition: ModelDefinition;
  params: Record<string, unknown>;
  horizon: number;
  /** Whether to train for every step up to the horizon, as an exported model needs. Only the last is scored. */
  allSteps?: boolean;
  device: Device;
  seed: number;
  files: Record<string, Uint8Array>;
  /** Names the model in errors. */
  place?: string;
}

/** The test rows of one series. */
export interface Backtest {
  firstRow: number;
  actual: Float64Array;
  median: Float64Array;
  /** The 10% and 90% quantiles. */
  lower: Float64Array;
  upper: Float64Array;
}

export function firstTestRow(rows: number): number {
  return Math.floor(TRAINING_SHARE * rows);
}

/**
 * Trains one model, once, on the first 80% of the series. Then forecasts each later row from the
 * rows at least `horizon` before it. Several series share the model and its batches.
 */
export async function backtest(histories: History[], trial: Trial): Promise<{ trained: Trained; tests: Backtest[] }> {
  const { definition, params, horizon, device, seed, files } = trial;
  const steps = [horizon];
  const tests: Backtest[] = [];
  if ('create' in definition) {
    for (const history of histories) {
      const model = ruleModel(definition.name, definition.create(params, { horizon, state: new State() }), steps);
      tests.push(...(await forecastTests(model, [history], horizon).finally(() => model.close())));
    }
    return { trained: { model: definition.name }, tests };
  }
  const known = histories.map((history) => ({
    ...history,
    values: history.values.subarray(0, firstTestRow(history.values.length) - horizon + 1),
  }));
  const trained = await definition.train(params, {
    histories: known,
    steps: trial.allSteps ? stepsUpTo(horizon) : steps,
    seed,
    files,
  });
  const model = await openModel(trained, { steps, stepMs: histories[0].stepMs, device }, trial.place);
  return { trained, tests: await forecastTests(model, histories, horizon).finally(() => model.close()) };
}

async function forecastTests(model: Model, histories: History[], horizon: number): Promise<Backtest[]> {
  const runs = histories.map((history) => {
    const { values } = history;
    const firstRow = firstTestRow(values.length);
    const actual = values.subarray(firstRow);
    const test = { firstRow, actual, median: actual.slice(), lower: actual.slice(), upper: actual.slice() };
    return {
      history,
      test,
      band: new Band(new State(), horizon),
      firstNegative: values.findIndex((value) => value < 0),
    };
  });
  const queries = runs.flatMap((run) => {
    const first = Math.max(0, run.test.firstRow - horizon - WARM_UP_ROWS);
    const { history } = run;
    return Array.from({ length: history.values.length - horizon - first }, (_, at) => ({
      history,
      origin: first + at,
      run,
    }));
  });
  for (let first = 0; first < queries.length; first += BATCH_QUERIES) {
    const batch = queries.slice(first, first + BATCH_QUERIES);
    const estimates = await model.predict(batch);
    for (const [at, query] of batch.entries()) {
      const { origin, history } = query;
      const { band, test, firstNegative } = query.run;
      // A model errs less on the rows that it was trained on than it will from here on.
      if (origin === test.firstRow - horizon + 1) band.discount();
      band.settle(origin, history.values[origin]);
      // A series that has never been negative is taken to be one that cannot be.
      const floor = firstNegative >= 0 && firstNegative <= origin ? -Infinity : 0;
      const { lower, median, upper } = band.issue(origin + horizon, query, estimates, at, floor);
      const row = origin + horizon - test.firstRow;
      if (row < 0) continue;
      test.lower[row] = lower;
      test.median[row] = median;
      test.upper[row] = upper;
    }
  }
  return runs.map(({ test }) => test);
}
