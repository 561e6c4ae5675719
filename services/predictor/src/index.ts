import type { ForecasterDefinition } from './forecaster.ts';
import { xgboost } from './models/xgboost/xgboost.ts';

export const forecasters: readonly ForecasterDefinition[] = [xgboost];

export * from './forecaster.ts';
export * from './predictor.ts';
