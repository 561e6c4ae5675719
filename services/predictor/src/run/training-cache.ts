import type { LearnerDefinition, Trained, Training } from '../forecaster.ts';

const MOST_BYTES = 64_000_000;

interface Entry {
  learner: LearnerDefinition;
  settings: string;
  series: Float64Array[];
  trained: Trained;
  bytes: number;
}

/** The latest last. */
const entries: Entry[] = [];

/**
 * Trains, unless this process has lately done the very same training. Demand does not depend on the
 * scaler, so all the runs of a tuning or a sweep ask for the same models. A model is a function of
 * what is compared here, bit for bit, so no result can tell whether it was found or made.
 */
export async function trainOnce(
  learner: LearnerDefinition,
  params: Record<string, unknown>,
  training: Training,
): Promise<Trained> {
  const { histories, steps, seed } = training;
  const grids = histories.map(({ values, stepMs, originMs }) => [values.length, stepMs, originMs]);
  const settings = JSON.stringify([params, steps, seed, grids]);
  const hasSameValues = ({ series }: Entry) =>
    series.every((values, at) => values.every((value, row) => Object.is(value, histories[at].values[row])));
  const found = entries.find(
    (entry) => entry.learner === learner && entry.settings === settings && hasSameValues(entry),
  );
  if (found) return found.trained;

  const trained = await learner.train(params, training);
  const bytes = histories.reduce((sum, { values }) => sum + values.byteLength, trained.onnx?.length ?? 0);
  if (bytes > MOST_BYTES) return trained;
  entries.push({ learner, settings, series: histories.map(({ values }) => values.slice()), trained, bytes });
  for (let total = entries.reduce((sum, entry) => sum + entry.bytes, 0); total > MOST_BYTES; ) {
    total -= (entries.shift() as Entry).bytes;
  }
  return trained;
}
