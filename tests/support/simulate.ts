import { runScenario } from '@cloudtick/engine';
import { ScenarioSource } from '@cloudtick/scenario';
import { scratch } from './scratch.ts';

export function sourceOf(scenario, files = {}) {
  return new ScenarioSource(scenario, 'test', scratch(files));
}

/** Runs a scenario from source code, in this process. */
export function simulate(scenario, files, options) {
  return runScenario(sourceOf(scenario, files), options);
}

export async function summaryOf(scenario, files, options) {
  return (await simulate(scenario, files, options)).summary;
}
