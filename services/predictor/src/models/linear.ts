import { DAY_MS } from '@cloudtick/kernel';
import * as z from 'zod';
import { examplesOf } from '../features/examples.ts';
import { stepsIn } from '../features/feature-set.ts';
import { centerAndUnit, lagFeatures } from '../features/lags.ts';
import { defineLearner } from '../forecaster.ts';
import { leastSquares } from '../linear/regression.ts';
import { linearHead } from '../onnx/heads.ts';
import { trainDirect } from './direct.ts';
import { rowsParam } from './relative-model.ts';

/** With fewer values than this for each lag, least squares would fit the noise. */
const VALUES_PER_LAG = 8;

export const linear = defineLearner({
  name: 'linear',
  description: 'Least squares on the latest values, and on the values a day before the target and the present.',
  params: z.strictObject({
    lags: z.int().min(1).max(500).default(24).describe('How many of the latest values it reads.'),
    rows: rowsParam,
  }),
  train({ lags, rows }, training) {
    const { values, stepMs } = training.histories[0];
    const settings = {
      lags: Math.min(lags, Math.ceil(values.length / VALUES_PER_LAG)),
      wavesMs: [],
      ...centerAndUnit(values),
    };
    const sampling = { mostRows: rows, firstOrigin: Math.max(lags, stepsIn(DAY_MS, stepMs)) };
    return trainDirect(training, {
      model: 'linear',
      features: { kind: 'lags', ...settings },
      outputs: ['median'],
      borrows: false,
      fit(ahead) {
        const examples = examplesOf(lagFeatures(settings), training.histories, ahead, sampling);
        return linearHead(leastSquares(examples), examples.width);
      },
    });
  },
});
