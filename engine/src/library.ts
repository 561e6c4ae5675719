// The API of the `cloudtick` package.
import type { RunResult } from '@cloudtick/results';
import { type ScenarioInput, ScenarioSource } from '@cloudtick/scenario';
import { type RunOptions, runScenario } from './run.ts';

/** Runs a scenario, given as a file's path or as an object whose paths are relative to the working folder. */
export async function simulate(scenario: string | ScenarioInput, options?: RunOptions): Promise<RunResult> {
  return runScenario(
    typeof scenario === 'string' ? await ScenarioSource.read(scenario) : new ScenarioSource(scenario),
    options,
  );
}

export { Heap, InputError, Queue, Random, RunError } from '@cloudtick/kernel';
export {
  defineForecaster,
  type Forecaster,
  type ForecasterDefinition,
  type History,
  type Prediction,
} from '@cloudtick/predictor';
export { type RunResult, readRunFolder, type Summary } from '@cloudtick/results';
export {
  type Decision,
  defineScaler,
  type Metrics,
  type ScalerDefinition,
  type ScalingContext,
  type ScalingPolicy,
} from '@cloudtick/scaler';
export { duration, period, share } from '@cloudtick/scenario';
export {
  type Cluster,
  definePlacement,
  defineScheduler,
  type Node,
  type Placement,
  type PlacementDefinition,
  type Request,
  type SchedulerDefinition,
  type SchedulingContext,
  type SchedulingPolicy,
  type Watcher,
} from '@cloudtick/scheduler';
export { openScenario } from './data-scenario.ts';
export { type CompareOptions, type Comparison, compare } from './experiments/index.ts';
export { type ForecastOptions, type ForecastResult, forecast } from './forecast/index.ts';
export { inspectFile } from './inspect/index.ts';
export { scenarioJsonSchema } from './json-schema.ts';
export { loadCatalog } from './plugins/index.ts';
export * as z from './plugins/zod.ts';
export { parseAxis, sweep } from './sweep/index.ts';
export { tune } from './tune/index.ts';
export { generateFile, validateFile } from './workloads/index.ts';
export type { RunOptions, ScenarioInput };
export { ScenarioSource };
