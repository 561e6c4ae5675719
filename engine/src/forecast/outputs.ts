import { mkdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { InputError } from '@cloudtick/kernel';
import { checkFolder, type Page, REPORT_FILE, renderHtml, SUMMARY_FILE, writeFolder } from '@cloudtick/results';
import { asInputError } from '@cloudtick/scenario';
import { isoTime, type OutputColumns, writeTable } from '@cloudtick/workload';
import type { ForecastSummary, Scored } from './forecast.ts';

const FORECASTS_FILE = 'forecasts.csv';

export interface Outputs {
  /** A folder for the summary, the report and the forecasts with their band. */
  out?: string;
  /** A CSV file for the chosen model's test rows. */
  predictions?: string;
  /** An ONNX file for the chosen model. */
  export?: string;
}

/** Refuses, before any training, outputs that could not be written or that would replace an input. */
export async function checkOutputs(outputs: Outputs, inputs: unknown[]): Promise<void> {
  if (outputs.out) await checkFolder(outputs.out, [SUMMARY_FILE, REPORT_FILE, FORECASTS_FILE]);
  const identity = (path: string) =>
    stat(path).then(
      ({ dev, ino }) => `${dev}/${ino}`,
      () => resolve(path),
    );
  const taken = await Promise.all(inputs.filter((input) => typeof input === 'string').map(identity));
  for (const file of [outputs.predictions, outputs.export]) {
    if (file === undefined) continue;
    const own = await identity(file);
    if (taken.includes(own))
      throw new InputError(file, 'would replace another file of this command', 'Choose another name.');
    taken.push(own);
    if ((await stat(file).catch(() => undefined))?.isFile() === false)
      throw new InputError(file, 'is not a plain file');
    await checkFolder(dirname(file), []);
  }
}

export async function writeOutputs(
  outputs: Outputs,
  { summary, page, chosen, onnx }: { summary: ForecastSummary; page: Page; chosen: Scored[]; onnx?: Uint8Array },
): Promise<void> {
  if (outputs.predictions) await replaceFile(outputs.predictions, (path) => writeForecasts(path, chosen, false));
  if (outputs.export && onnx) await replaceFile(outputs.export, (path) => writeFile(path, onnx));
  if (!outputs.out) return;
  await writeFolder(outputs.out, {
    [SUMMARY_FILE]: `${JSON.stringify(summary, null, 2)}\n`,
    [REPORT_FILE]: await renderHtml(page),
    [FORECASTS_FILE]: (path) => writeForecasts(path, chosen, true),
  });
}

function writeForecasts(path: string, chosen: Scored[], withBand: boolean): Promise<void> {
  const column = (name: 'actual' | 'median' | 'lower' | 'upper') =>
    Float64Array.from(chosen.flatMap(({ test }) => [...test[name]]));
  const timestamp = chosen.flatMap(({ subject: { history }, test }) =>
    Array.from(test.actual, (_, row) => isoTime(history.originMs + (test.firstRow + row) * history.stepMs)),
  );
  const columns: OutputColumns = { timestamp, actual: column('actual'), predicted: column('median') };
  if (withBand) Object.assign(columns, { p10: column('lower'), p90: column('upper') });
  if (chosen.length > 1)
    columns.series = chosen.flatMap(({ subject, test }) => Array.from(test.actual, () => subject.name));
  return writeTable(path, 'csv', timestamp.length, columns);
}

/** The file appears whole or not at all. */
async function replaceFile(file: string, write: (path: string) => Promise<void>): Promise<void> {
  const partial = `${file}.partial-${process.pid}`;
  await mkdir(dirname(file), { recursive: true }).catch(asInputError(file));
  try {
    await write(partial);
    await rename(partial, file);
  } finally {
    await rm(partial, { force: true });
  }
}
