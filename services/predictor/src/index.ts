import type { ModelDefinition } from './forecaster.ts';
import { arima } from './models/arima.ts';
import { auto } from './models/auto.ts';
import { linear } from './models/linear.ts';
import { lstm } from './models/lstm.ts';
import { lastValue, seasonalNaive } from './models/naive.ts';
import { onnxFile } from './models/onnx.ts';
import { paperXgboost } from './models/paper-xgboost.ts';
import { xgboost } from './models/xgboost.ts';

export const forecasters: readonly ModelDefinition[] = [
  xgboost,
  lstm,
  paperXgboost,
  arima,
  linear,
  seasonalNaive,
  lastValue,
  auto,
  onnxFile,
];

export * from './forecaster.ts';
export { resolveDevice } from './onnx/devices.ts';
export type { Device } from './onnx/session.ts';
export { withTensorTrees } from './onnx/tensor-trees.ts';
export * from './run/predictor.ts';
export { MOST_STEPS_AHEAD, stepsUpTo } from './serving/model.ts';
export { descriptionOf, openModel } from './serving/open.ts';
export * from './sharing.ts';
