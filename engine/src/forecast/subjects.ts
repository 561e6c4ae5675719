import { parse } from 'node:path';
import { InputError } from '@cloudtick/kernel';
import type { History } from '@cloudtick/predictor';
import type { Series } from '@cloudtick/protocol';
import { LIMITS, type ReadingInput, type ScenarioSource } from '@cloudtick/scenario';
import { readAllSeries, readSeries } from '@cloudtick/workload';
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
  /** Forecast every series that a file holds, each on its own. */
  each?: boolean;
}

export async function readSubjects(inputs: (string | ScenarioSource)[], choice: Choice): Promise<Subject[]> {
  const subjects: Subject[] = [];
  for (const input of inputs) subjects.push(...(await readFileOfSeries(input as string, choice, inputs.length > 1)));
  if (subjects.length > LIMITS.services) {
    throw new InputError(subjects[0].place, `${subjects.length} series are past the limit of ${LIMITS.services}`);
  }
  return subjects;
}

async function readFileOfSeries(file: string, { reading = {}, each }: Choice, isOneOfSeveral: boolean): Promise<Subject[]> {
  const options = seriesOptionsOf(reading);
  const readings = each ? await readAllSeries(file, options) : [await readSeries(file, options)];
  return readings.map(({ series, name, unit = 'value', skipped, notes }) => {
    const fileName = parse(file).name;
    const title = readings.length === 1 ? fileName : isOneOfSeveral ? `${fileName}: ${name}` : name;
    const subject = subjectOf(series, title, file, unit);
    subject.notes.push(
      ...Object.entries(skipped.byReason).map(([reason, count]) => `${count} rows were skipped (${reason}).`),
      ...Array.from(notes, (note) => `Assumed: ${note}.`),
    );
    return subject;
  });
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
