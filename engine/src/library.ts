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

export { InputError, RunError } from '@cloudtick/kernel';
export { type RunResult, readRunFolder, type Summary } from '@cloudtick/results';
export type { RunOptions, ScenarioInput };
