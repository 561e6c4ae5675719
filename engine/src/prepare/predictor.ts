import { MINUTE_MS } from '@cloudtick/kernel';
import { descriptionOf, MOST_STEPS_AHEAD, openModel, stepsUpTo } from '@cloudtick/predictor';
import { demandKey, formatDuration, predictorBlock, type Target } from '@cloudtick/scenario';
import { readModelFile } from '../forecast/model-file.ts';
import type { Preparation } from './preparation.ts';

export async function preparePredictor(preparation: Preparation, targets: Target[]): Promise<void> {
  const { scenario, source, catalog } = preparation;
  const { predictor } = scenario;
  if ('onnx' in predictor && !source.has(['predictor', 'model'])) predictor.model = 'onnx';
  const model = preparation.choose(catalog.forecasters, predictor.model, ['predictor', 'model']);
  const params = preparation.checkParams(model, predictor, predictorBlock, ['predictor']);
  const steps = targets.flatMap(({ horizonMs }, index) =>
    horizonMs > 0 ? [preparation.series[demandKey(index)]?.stepMs ?? Infinity] : [],
  );
  const file = model.name === 'onnx' ? await addModelFile(preparation) : undefined;
  if (steps.length === 0) return;

  // A pool of VMs has no series, and so no step of its own.
  const finestMs = Math.min(...steps);
  predictor.step ??= finestMs === Infinity ? MINUTE_MS : Math.max(MINUTE_MS, finestMs);
  const horizonMs = Math.max(...targets.map((target) => target.horizonMs));
  const horizon = Math.ceil(horizonMs / predictor.step);
  if (horizon > MOST_STEPS_AHEAD) {
    const problem = `looking ${formatDuration(horizonMs)} ahead is past the limit of ${MOST_STEPS_AHEAD} steps`;
    throw source.error(['predictor', 'step'], problem, 'Use a longer step.');
  }
  if (!file) return;
  // A model that does not fit is refused now, not in the middle of the run.
  const trained = { model: 'onnx', onnx: preparation.files[file], lags: params.lags as number | undefined };
  await (await openModel(trained, { steps: stepsUpTo(horizon), stepMs: predictor.step, device: 'cpu' }, file)).close();
}

async function addModelFile(preparation: Preparation): Promise<string> {
  const { scenario, source, cache } = preparation;
  const { predictor } = scenario;
  const file = source.resolvePath(predictor.onnx as string);
  const onnx = await cache.once(['onnx', file], () => readModelFile(file));
  predictor.onnx = file;
  preparation.files[file] = onnx;
  preparation.addInput(file);
  predictor.step ??= (await descriptionOf(onnx, file))?.stepMs;
  if (predictor.step === undefined) {
    throw source.error(
      ['predictor', 'step'],
      'is required with your own model',
      'Give the step that it was trained on, as in step: 1h.',
    );
  }
  return file;
}
