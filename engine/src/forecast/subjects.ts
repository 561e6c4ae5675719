import { parse, resolve } from 'node:path';
import { InputError, MINUTE_MS } from '@cloudtick/kernel';
import type { History } from '@cloudtick/predictor';
import type { Series } from '@cloudtick/protocol';
import { LIMITS, type ReadingInput, ScenarioSource } from '@cloudtick/scenario';
import { fileKind, readAllSeries, readSeries } from '@cloudtick/workload';
import { openScenario, seriesOptionsOf } from '../data-scenario.ts';

const UNITS = { cpu: 'cores', memory: 'MB', gpu: 'GPUs', disk: 'GB' };
type Resource = keyof typeof UNITS;
const RESOURCES = Object.keys(UNITS) as Resource[];
const USAGE_STEP_MS = 5 * MINUTE_MS;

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
  /** Of a workload. By default, all that it uses. */
  resources?: Resource[];
}

export async function readSubjects(inputs: (string | ScenarioSource)[], choice: Choice): Promise<Subject[]> {
  const subjects: Subject[] = [];
  for (const input of inputs) {
    const isWorkload =
      typeof input !== 'string' || ['jobs', 'scenario'].includes(await fileKind(input, choice.reading));
    const own = isWorkload ? await readUsage(input, choice) : await readFileOfSeries(input, choice);
    const file = parse(own[0].place).name;
    for (const subject of own) {
      const isOnly = own.length === 1 && !isWorkload;
      const name = isOnly ? file : inputs.length > 1 ? `${file}: ${subject.name}` : subject.name;
      subjects.push({ ...subject, name });
    }
  }
  if (subjects.length > LIMITS.services) {
    throw new InputError(subjects[0].place, `${subjects.length} series are past the limit of ${LIMITS.services}`);
  }
  return subjects;
}

/** The files given, and every file that a scenario among them may name. */
export async function filesBehind(inputs: (string | ScenarioSource)[], { reading }: Choice): Promise<string[]> {
  const files = inputs.filter((input) => typeof input === 'string');
  for (const input of inputs) {
    if (typeof input === 'string' && (await fileKind(input, reading)) !== 'scenario') continue;
    const { data, folder } = typeof input === 'string' ? await ScenarioSource.read(input) : input;
    const values = new Set([data]);
    for (const value of values) {
      if (typeof value === 'string') files.push(resolve(folder, value));
      else for (const child of Object.values(value ?? {})) values.add(child);
    }
  }
  return files;
}

/** What the instances of a workload use. One that is not an export of instances is simulated first. */
async function readUsage(
  input: string | ScenarioSource,
  { reading = {}, resources = RESOURCES }: Choice,
): Promise<Subject[]> {
  const { holdsInstances, usageSeries } = await import('../workloads/index.ts');
  const { step, ...rest } = reading;
  const isReady = typeof input !== 'string' || (Object.keys(rest).length === 0 && (await holdsInstances(input)));
  const workload = isReady ? input : await openScenario(input, {}, rest);
  const place = typeof input === 'string' ? input : input.name;
  if (typeof workload !== 'string' && !workload.has(['jobs'])) {
    throw new InputError(
      place,
      'has no jobs, and so no resource usage to forecast',
      "Give a service's series file instead.",
    );
  }
  const usage = await usageSeries(workload, seriesOptionsOf({ step }).step ?? USAGE_STEP_MS);
  const used = resources.filter((resource) => usage[resource].value.some((amount) => amount > 0));
  if (used.length === 0) throw new InputError(place, `uses no ${resources.join(' or ')} while its jobs arrive`);
  return used.map((resource) => subjectOf(usage[resource], resource, place, UNITS[resource]));
}

async function readFileOfSeries(file: string, { reading = {}, each, resources }: Choice): Promise<Subject[]> {
  if (resources) throw new InputError('--resource', 'does not apply to a series', 'Choose a column with --column.');
  const options = seriesOptionsOf(reading);
  const readings = each ? await readAllSeries(file, options) : [await readSeries(file, options)];
  return readings.map(({ series, name, unit = 'value', skipped, notes }) => {
    const subject = subjectOf(series, name, file, unit);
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
