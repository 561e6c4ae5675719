// The API of the `cloudtick` package.
import type { RunResult } from '@cloudtick/results';
import { type ScenarioInput, ScenarioSource } from '@cloudtick/scenario';
import { openScenario } from './data-scenario.ts';
import { type CompareOptions, compare as compareOn } from './experiments/index.ts';
import { type RunOptions, runScenario } from './run.ts';
import { type SweepOptions, sweep as sweepOn } from './sweep/index.ts';
import { type TuneOptions, tune as tuneOn } from './tune/index.ts';

/** The path of a scenario or of a file of jobs; an object whose paths are relative to the working folder; or what `openScenario` gave. */
export type ScenarioLike = string | ScenarioInput | ScenarioSource;

async function sourceOf(scenario: ScenarioLike): Promise<ScenarioSource> {
  if (typeof scenario === 'string') return openScenario(scenario);
  return scenario instanceof ScenarioSource ? scenario : new ScenarioSource(scenario);
}

/** Runs a scenario once. */
export async function simulate(scenario: ScenarioLike, options?: RunOptions): Promise<RunResult> {
  return runScenario(await sourceOf(scenario), options);
}

/** Runs the same work under several policies. */
export async function compare(scenario: ScenarioLike, options: CompareOptions): ReturnType<typeof compareOn> {
  return compareOn(await sourceOf(scenario), options);
}

/** Runs a grid of settings. */
export async function sweep(scenario: ScenarioLike, options?: SweepOptions): ReturnType<typeof sweepOn> {
  return sweepOn(await sourceOf(scenario), options);
}

/** Finds the cheapest scaler settings that keep a limit on overload. */
export async function tune(scenario: ScenarioLike, options?: TuneOptions): ReturnType<typeof tuneOn> {
  return tuneOn(await sourceOf(scenario), options);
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
export type { Comparison } from './experiments/index.ts';
export { type ForecastOptions, type ForecastResult, forecast } from './forecast/index.ts';
export { inspectFile } from './inspect/index.ts';
export { scenarioJsonSchema } from './json-schema.ts';
export { loadCatalog } from './plugins/index.ts';
export * as z from './plugins/zod.ts';
export { parseAxis } from './sweep/index.ts';
export { generateFile, validateFile } from './workloads/index.ts';
export type { CompareOptions, RunOptions, ScenarioInput, SweepOptions, TuneOptions };
export { openScenario, ScenarioSource };
