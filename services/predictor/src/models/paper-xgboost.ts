import { quantile } from '@cloudtick/kernel';
import * as z from 'zod';
import { binFeatures } from '../boosting/bins.ts';
import { boost } from '../boosting/boost.ts';
import { squaredLoss } from '../boosting/loss.ts';
import { examplesOf } from '../features/examples.ts';
import { centerAndUnit } from '../features/lags.ts';
import { paperFeatures } from '../features/paper.ts';
import { defineLearner } from '../forecaster.ts';
import { forestHead } from '../onnx/heads.ts';
import { trainDirect } from './direct.ts';
import { rowsParam } from './relative-model.ts';

/** The paper's trees and rate. It gives no other setting, so the rest are XGBoost's defaults. */
const PAPER_BOOSTING = { loss: squaredLoss, trees: 100, rate: 0.1, depth: 6, lambda: 1, leastLeafRows: 1 };

export const paperXgboost = defineLearner({
  name: 'paper-xgboost',
  description: "CloudyGUI's recipe: outliers removed, hourly means, the features of its equation 1, and 100 trees.",
  params: z.strictObject({ rows: rowsParam }),
  train({ rows }, training) {
    const [history] = training.histories;
    const [first, third] = [0.25, 0.75].map((share) => quantile(history.values, share));
    const fences = { low: first - 1.5 * (third - first), high: third + 1.5 * (third - first) };
    const cleaned = { ...history, values: withoutOutliers(history.values, fences) };
    const settings = { ...fences, ...centerAndUnit(cleaned.values) };
    return trainDirect(training, {
      model: 'paper-xgboost',
      features: { kind: 'paper', ...settings },
      outputs: ['median'],
      borrows: true,
      fit(ahead) {
        const { inputs, width, targets } = examplesOf(paperFeatures(settings), [cleaned], ahead, {
          mostRows: rows,
          firstOrigin: 0,
        });
        return forestHead([boost(binFeatures(inputs, width, 256), targets, PAPER_BOOSTING).forest]);
      },
    });
  },
});

/** Replaces outliers by interpolation, and by the nearest good value at either end. */
function withoutOutliers(values: Float64Array, { low, high }: { low: number; high: number }): Float64Array {
  const cleaned = values.slice();
  let good = -1;
  for (const [row, value] of values.entries()) {
    if (value < low || value > high) continue;
    const before = values[good] ?? value;
    for (let gap = good + 1; gap < row; gap++) cleaned[gap] = before + ((value - before) * (gap - good)) / (row - good);
    good = row;
  }
  return cleaned.fill(values[good], good + 1);
}
