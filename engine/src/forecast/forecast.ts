import { setImmediate } from 'node:timers/promises';
import { InputError, SECOND_MS } from '@cloudtick/kernel';
import {
  type Device,
  MOST_STEPS_AHEAD,
  resolveDevice,
  shareOut,
  type Trained,
  withTensorTrees,
} from '@cloudtick/predictor';
import { type Backtest, backtest, firstTestRow, type Metrics, metricsOf } from '@cloudtick/predictor/evaluation';
import { FORMAT_VERSION, type Page } from '@cloudtick/results';
import { formatDuration, predictorBlock, type ScenarioSource } from '@cloudtick/scenario';
import { builtIns, type Catalog } from '../catalog.ts';
import { PRODUCT_VERSION } from '../version.ts';
import { type Contender, contendersOf, type ModelChoice, stepOfFile } from './contenders.ts';
import { checkOutputs, type Outputs, writeOutputs } from './outputs.ts';
import { forecastPage } from './page.ts';
import { type Choice, filesBehind, readSubjects, type Subject } from './subjects.ts';

/** Before the first test origin, a series needs this many examples to learn from. */
const LEAST_EXAMPLES = 4;

export interface ForecastOptions extends ModelChoice, Choice, Outputs {
  /** The step ahead that is scored. By default the next. */
  horizon?: number;
  device?: Device | 'auto';
  seed?: number;
  /** Series beyond this many share models. */
  mostModels?: number;
  catalog?: Catalog;
  signal?: AbortSignal;
  onProgress?(share: number): void;
}

export interface ForecastResult extends Metrics {
  series: string;
  model: string;
  horizon: number;
  testPoints: number;
  /** The share of test points at or under the 90% quantile. */
  coverage: number;
  note?: string;
}

export interface ForecastSummary {
  formatVersion: number;
  productVersion: string;
  name: string;
  model: string;
  horizon: number;
  seed: number;
  device: Device;
  deviceAsked: Device | 'auto';
  series: { name: string; unit: string; samples: number; stepSeconds: number; notes: string[] }[];
  /** Series by series, the chosen model first. */
  results: ForecastResult[];
}

/** One model's forecasts of one series. */
export interface Scored {
  subject: Subject;
  trained: Trained;
  test: Backtest;
}

/** Trains on the first 80% of each series and scores the rest. An input is a series, a file of jobs or a scenario. */
export async function forecast(
  input: string | ScenarioSource | (string | ScenarioSource)[],
  options: ForecastOptions = {},
): Promise<{ summary: ForecastSummary; page: Page }> {
  const { horizon = 1, seed = 1, device: deviceAsked = 'cpu', catalog = builtIns } = options;
  if (!Number.isInteger(horizon) || horizon < 1 || horizon > MOST_STEPS_AHEAD) {
    throw new InputError('--horizon', `must be a whole number from 1 to ${MOST_STEPS_AHEAD}`);
  }
  const inputs = [input].flat();
  const contenders = await contendersOf(options, catalog);
  await checkOutputs(options, [
    ...(await filesBehind(inputs, options)),
    ...catalog.plugins.map(({ path }) => path),
    options.onnx,
  ]);
  const device = await resolveDevice(deviceAsked, '--device');
  const stepMs = options.reading?.step === undefined ? await stepOfFile(contenders[0]) : undefined;
  const subjects = await readSubjects(
    inputs,
    stepMs ? { ...options, reading: { ...options.reading, step: formatDuration(stepMs) } } : options,
  );
  for (const subject of subjects) checkLength(subject, horizon);
  const mostModels = options.export ? 1 : (options.mostModels ?? predictorBlock.parse({}).mostModels);
  const batches = contenders.map((contender) => batchesOf(subjects, contender, mostModels));
  if (options.export) checkExportable(contenders[0], batches[0]);

  const scores: Scored[][] = [];
  for (const [at, contender] of contenders.entries()) {
    const scored: Scored[] = [];
    for (const batch of batches[at]) {
      await setImmediate();
      options.signal?.throwIfAborted();
      const trial = { ...contender, horizon, device, seed, allSteps: at === 0 && options.export !== undefined };
      const { trained, tests } = await backtest(
        batch.map(({ history }) => history),
        trial,
      );
      scored.push(...batch.map((subject, member) => ({ subject, trained, test: tests[member] })));
      options.onProgress?.((at + scored.length / subjects.length) / contenders.length);
    }
    scores.push(scored.sort((a, b) => subjects.indexOf(a.subject) - subjects.indexOf(b.subject)));
  }

  const summary: ForecastSummary = {
    formatVersion: FORMAT_VERSION,
    productVersion: PRODUCT_VERSION,
    name: subjects.length === 1 ? subjects[0].name : `${subjects.length} series`,
    model: contenders[0].definition.name,
    horizon,
    seed,
    device,
    deviceAsked,
    series: subjects.map(({ name, unit, history, notes }) => ({
      name,
      unit,
      samples: history.values.length,
      stepSeconds: history.stepMs / SECOND_MS,
      notes,
    })),
    results: subjects.flatMap((_, series) =>
      contenders.map(({ definition }, at) => resultOf(scores[at][series], definition.name, horizon)),
    ),
  };
  const page = forecastPage(summary, scores[0]);
  await writeOutputs(options, {
    summary,
    page,
    chosen: scores[0],
    onnx: options.export ? await fileOf(scores[0][0].trained, device) : undefined,
  });
  return { summary, page };
}

function checkLength({ history, place, name }: Subject, horizon: number): void {
  const rows = history.values.length;
  if (firstTestRow(rows) - 2 * horizon + 1 >= LEAST_EXAMPLES) return;
  const needed = Math.ceil((LEAST_EXAMPLES + 2 * horizon - 1) / 0.8);
  throw new InputError(
    place,
    `${name} has ${rows} steps, and a horizon of ${horizon} needs ${needed}`,
    'Use a longer series, a shorter --horizon or a shorter --step.',
  );
}

/** Only series of one step can share a model. */
function batchesOf(subjects: Subject[], { definition }: Contender, mostModels: number): Subject[][] {
  const steps = new Set(subjects.map(({ history }) => history.stepMs));
  return [...steps].flatMap((stepMs) =>
    shareOut(
      subjects.filter(({ history }) => history.stepMs === stepMs),
      definition,
      mostModels,
    ),
  );
}

function checkExportable({ definition }: Contender, batches: Subject[][]): void {
  if (!('train' in definition)) throw nothingToExport(definition.name);
  if (batches.length === 1) return;
  const mend = 'Forecast one series, or series of one step with xgboost or lstm, which can share a model.';
  throw new InputError('--export', `writes one model, and these series need ${batches.length}`, mend);
}

async function fileOf({ model, onnx }: Trained, device: Device): Promise<Uint8Array> {
  if (!onnx) throw nothingToExport(model);
  return device === 'cpu' ? onnx : withTensorTrees(onnx, '--export');
}

function nothingToExport(model: string): InputError {
  return new InputError(
    '--export',
    `${model} is a rule that learns nothing, so it has no file`,
    'Choose a model such as xgboost or lstm.',
  );
}

function resultOf({ subject, trained, test }: Scored, model: string, horizon: number): ForecastResult {
  const { actual, median, upper } = test;
  return {
    series: subject.name,
    model,
    horizon,
    testPoints: actual.length,
    ...metricsOf(actual, median),
    coverage: actual.filter((value, row) => value <= upper[row]).length / actual.length,
    note: trained.note,
  };
}
