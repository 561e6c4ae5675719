import { formatDuration } from '@cloudtick/scenario';
import { formatNumber, formatShare } from '../format.ts';
import type { Section } from '../page.ts';
import type { Summary } from './summary.ts';

const MOST_LISTED = 8;

/** The fields of `actors.predictor` that people are shown. */
type PredictorFacts = {
  model: string;
  device: string;
  deviceAsked: string;
  stepMs: number;
  trainings: number;
  trainingsOnDrift: number;
  series: { name: string; model: string; mae: number | null; lastValueMae: number | null; coverage: number | null }[];
};

/** How the forecasts for the next step did; nothing for a run that made none. */
export function predictorSections({ actors }: Summary): Section[] {
  if (!actors.predictor) return [];
  const { model, device, deviceAsked, stepMs, trainings, trainingsOnDrift, series } =
    actors.predictor as PredictorFacts;
  const facts: Section['facts'] = [
    ['Device', deviceAsked === 'auto' ? `${device}, which auto chose` : device],
    ['Step', formatDuration(stepMs)],
  ];
  if (trainings > 0) facts.push(['Trainings', `${formatNumber(trainings)}, of which ${trainingsOnDrift} on drift`]);
  const rows = series
    .slice(0, MOST_LISTED)
    .map(({ name, model, mae, lastValueMae, coverage }) => [
      name,
      model,
      formatNumber(mae),
      formatNumber(lastValueMae),
      formatShare(coverage),
    ]);
  const table = { head: ['Forecast of', 'Last model', 'MAE', 'MAE of last-value', 'Under P90'], rows, textColumns: 2 };
  const notes = series.length > MOST_LISTED ? [`summary.json lists all ${formatNumber(series.length)}.`] : [];
  return [{ title: `Predictor (${model})`, facts, table, notes }];
}
