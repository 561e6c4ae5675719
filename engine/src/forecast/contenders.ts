import { InputError, suggest } from '@cloudtick/kernel';
import { descriptionOf, type ModelDefinition } from '@cloudtick/predictor';
import { ScenarioSource } from '@cloudtick/scenario';
import type { Catalog } from '../catalog.ts';
import { readModelFile } from './model-file.ts';

const BASELINES = ['last-value', 'seasonal-naive', 'linear', 'arima'];

export interface ModelChoice {
  /** The first is the chosen one; the rest are scored beside it, as the baselines always are. By default, xgboost. */
  models?: string[];
  /** The chosen model's parameters, each as `key=value`. */
  settings?: string[];
  /** A file to use as the chosen model, and how many values it takes. */
  onnx?: string;
  lags?: number;
}

export interface Contender {
  definition: ModelDefinition;
  params: Record<string, unknown>;
  files: Record<string, Uint8Array>;
  place?: string;
}

/** The models to score, the chosen one first. */
export async function contendersOf(choice: ModelChoice, { forecasters }: Catalog): Promise<Contender[]> {
  const { onnx, lags, settings = [], models = onnx ? [] : ['xgboost'] } = choice;
  const names = [...new Set([...(onnx ? ['onnx'] : []), ...models, ...BASELINES])];
  if (!onnx && names.includes('onnx')) throw new InputError('--model', 'onnx needs a file', 'Give it with --onnx.');
  const files = onnx ? { [onnx]: await readModelFile(onnx) } : {};
  let given = new ScenarioSource(onnx ? { onnx } : {}, '--set').withSettings(settings);
  if (lags !== undefined) given = given.with('lags', lags, '--lags');
  return names.map((name, at) => {
    const definition = forecasters.find((each) => each.name === name);
    if (!definition) {
      const known = forecasters.map((each) => each.name);
      throw new InputError(
        '--model',
        `"${name}" is not known`,
        name.endsWith('.onnx') ? 'Give a file with --onnx.' : suggest(name, known),
      );
    }
    const source = at === 0 ? given : new ScenarioSource({}, `--model ${name}`);
    return {
      definition,
      params: source.check(definition.params, source.data),
      files,
      place: at === 0 ? onnx : undefined,
    };
  });
}

/** The step that the chosen model's file was trained on, if the model is a file and the user has not said. */
export async function stepOfFile({ files, place }: Contender): Promise<number | undefined> {
  if (place === undefined) return undefined;
  const description = await descriptionOf(files[place], place);
  if (description) return description.stepMs;
  throw new InputError(
    '--step',
    'is required with your own model',
    'Give the step that it was trained on, as in --step 1h.',
  );
}
