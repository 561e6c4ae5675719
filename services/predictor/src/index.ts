import type { ModelDefinition } from './forecaster.ts';
import { linear } from './models/linear.ts';
import { lastValue, seasonalNaive } from './models/naive.ts';
import { onnxFile } from './models/onnx.ts';
import { paperXgboost } from './models/paper-xgboost.ts';
import { xgboost } from './models/xgboost.ts';

export const forecasters: readonly ModelDefinition[] = [
  xgboost,
  paperXgboost,
  linear,
  seasonalNaive,
  lastValue,
  onnxFile,
];

export * from './forecaster.ts';
export * from './run/predictor.ts';
export { MOST_STEPS_AHEAD, stepsUpTo } from './serving/model.ts';
export { descriptionOf, openModel } from './serving/open.ts';
