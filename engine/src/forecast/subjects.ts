import { parse } from 'node:path';
import { InputError } from '@cloudtick/kernel';
import type { History } from '@cloudtick/predictor';
import type { Series } from '@cloudtick/protocol';
import { LIMITS, type ReadingInput, type ScenarioSource } from '@cloudtick/scenario';
import { readSeries } from '@cloudtick/workload';
import { seriesOptionsOf } from '../data-scenario.ts';

/** One series to forecast. */
export interface Subject {
  name: string;
  /** Where it came from, for errors. */
  place: string;
  unit: string;
  history: History;
  /** What was done to it in reading. */
  notes: string[];
}

export interface Choice {
  reading?: ReadingInput;
}

export async function readSubjects(inputs: (string | ScenarioSource)[], { reading = {} }: Choice): Promise<Subject[]> {
  const subjects: Subject[] = [];
  for (const file of inputs as string[]) {
    const { series } = await readSeries(file, seriesOptionsOf(reading));
    subjects.push(subjectOf(series, parse(file).name, file, 'value'));
  }
  return subjects;
}

/** Puts each sample at its nearest step. An empty step repeats the one before: interpolating would show the future. */
function subjectOf(
  { count, timeMs, value, stepMs, originMs }: Series,
  name: string,
  place: string,
  unit: string,
): Subject {
  const rowOf = (sample: number) => Math.round((timeMs[sample] - timeMs[0]) / stepMs);
  const rows = rowOf(count - 1) + 1;
  if (rows > LIMITS.samples) {
    throw new InputError(place, `its ${rows} steps are past the limit of ${LIMITS.samples}`, 'Use a longer --step.');
  }
  const values = new Float64Array(rows);
  let filled = 0;
  for (let row = 0, sample = 0; row < rows; row++) {
    const first = sample;
    for (; sample < count && rowOf(sample) === row; sample++) values[row] += value[sample];
    values[row] = sample > first ? values[row] / (sample - first) : values[row - 1];
    filled += Number(sample === first);
  }
  const notes = filled > 0 ? [`${filled} steps with no sample repeat the step before.`] : [];
  return { name, place, unit, history: { values, stepMs, originMs: originMs + timeMs[0] }, notes };
}
