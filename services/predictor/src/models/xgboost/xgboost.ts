import { quantile } from '@cloudtick/kernel';
import * as z from 'zod';
import { FEATURES, writeFeatures } from '../../features.ts';
import { defineForecaster, type History, type Prediction } from '../../forecaster.ts';
import { Session } from '../../onnx/session.ts';
import { boost } from './booster.ts';
import { exportForests } from './export.ts';

const FIRST_TRAINING_ROWS = 200;
const MOST_TRAINING_ROWS = 10_000;

export const xgboost = defineForecaster({
  name: 'xgboost',
  description: "Boosted trees, trained on the run's own past each time that has doubled, and served from ONNX.",
  params: z.strictObject({
    trees: z.int().min(1).max(5000).default(60).describe('Boosting rounds.'),
    depth: z.int().min(1).max(10).default(4).describe('Levels in each tree.'),
    rate: z.number().gt(0).max(1).default(0.1).describe('The learning rate.'),
  }),
  create(params, { horizon, state }) {
    const trained = state.keep('trained', () => ({
      dueRows: FIRST_TRAINING_ROWS + horizon,
      models: [] as Uint8Array[],
    }));
    let sessions: Session[] | undefined;

    function train(history: History, ahead: number): Promise<Uint8Array> {
      const { values } = history;
      const rows = Math.min(MOST_TRAINING_ROWS, values.length - ahead);
      const first = values.length - ahead - rows;
      const inputs = new Float32Array(rows * FEATURES);
      const changes = new Float64Array(rows).map((_, row) => values[first + row + ahead] - values[first + row]);
      for (let row = 0; row < rows; row++) writeFeatures(history, first + row, ahead, inputs.subarray(row * FEATURES));
      return exportForests(
        [0.5, 0.9].map((share) => boost(inputs, changes, { ...params, share })),
        FEATURES,
      );
    }

    async function close(): Promise<void> {
      for (const session of sessions ?? []) await session.close();
      sessions = undefined;
    }

    return {
      close,
      async forecast(history) {
        const { values } = history;
        if (values.length >= trained.dueRows) {
          trained.dueRows = 2 * values.length;
          trained.models = await Promise.all(Array.from({ length: horizon }, (_, step) => train(history, step + 1)));
          await close();
        }
        if (trained.models.length === 0) return persistence(values, horizon);
        sessions ??= await Promise.all(trained.models.map(Session.open));
        const prediction = { median: new Float64Array(horizon), upper: new Float64Array(horizon) };
        const row = new Float32Array(FEATURES);
        const level = values[values.length - 1];
        for (const [step, session] of sessions.entries()) {
          writeFeatures(history, values.length - 1, step + 1, row);
          const [median, upper] = await session.run(row, 1);
          prediction.median[step] = Math.max(0, level + median);
          prediction.upper[step] = Math.max(prediction.median[step], level + upper);
        }
        return prediction;
      },
    };
  },
});

/** Until there is enough to learn from: the last value, and the changes seen so far. */
function persistence(values: Float64Array, horizon: number): Prediction {
  const median = new Float64Array(horizon).fill(values[values.length - 1]);
  const upper = median.map((level, step) => {
    const changes = values.subarray(step + 1).map((value, row) => Math.abs(value - values[row]));
    return level + (quantile(changes, 0.8) || 0);
  });
  return { median, upper };
}
