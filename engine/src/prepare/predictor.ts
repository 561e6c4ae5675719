import { MINUTE_MS } from '@cloudtick/kernel';
import { demandKey, predictorBlock, type Target } from '@cloudtick/scenario';
import type { Preparation } from './preparation.ts';

export async function preparePredictor(preparation: Preparation, targets: Target[]): Promise<void> {
  const { predictor } = preparation.scenario;
  const model = preparation.choose(preparation.catalog.forecasters, predictor.model, ['predictor', 'model']);
  preparation.checkParams(model, predictor, predictorBlock, ['predictor']);
  const steps = targets.flatMap(({ horizonMs }, index) =>
    horizonMs > 0 ? [preparation.series[demandKey(index)]?.stepMs ?? 0] : [],
  );
  if (steps.length > 0) predictor.step ??= Math.max(MINUTE_MS, Math.min(...steps));
}
