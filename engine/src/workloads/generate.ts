import { mkdir, mkdtemp, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from '@cloudtick/kernel';
import type { Outcome } from '@cloudtick/protocol';
import { formatNumber, formatShare, type Page, runPage, type Section, type Summary } from '@cloudtick/results';
import { asInputError, type ScenarioSource } from '@cloudtick/scenario';
import { openTable } from '@cloudtick/workload/tables';
import { runInProcess } from '../in-process.ts';
import { type PreparedRun, type PrepareOptions, prepareRun } from '../prepare/prepare.ts';
import { LAST_HEADING, writeExport } from './export.ts';
import { figureSections } from './figures.ts';
import { type InstanceTable, MOST_ROWS } from './instance-table.ts';
import { type RunRows, runRows } from './run-rows.ts';
import { runTable, tableOfRows } from './run-table.ts';
import { checkSection, validationOf } from './validate.ts';

export interface GenerateFileOptions extends Pick<PrepareOptions, 'catalog'> {
  /** The file to write: Parquet if its name ends in .parquet, and otherwise CSV. */
  out: string;
  /** Whether it may replace a file that is not an earlier export. */
  force?: boolean;
  /** Whether the page gets the paper's figures and the results of validation. */
  figures?: boolean;
  /** With `figures`, hears the result as soon as it has them, while the file is yet to be written and checked. */
  onFigures?(early: GeneratedFile): void;
  onProgress?(share: number): void;
  signal?: AbortSignal;
}

export interface Generated extends Summary {
  file: string;
  rows: number;
  tasks: number;
  /** The share of the jobs that each type has. */
  jobTypes: Record<string, number>;
  meanConcurrentInstances: number;
}

export interface GeneratedFile {
  summary: Generated;
  page: Page;
}

/** Simulates a scenario's jobs, and keeps a row for each instance. */
export async function simulateInstances(
  source: ScenarioSource,
  { catalog, ids, onProgress, signal }: Omit<GenerateFileOptions, 'out'> & Pick<PrepareOptions, 'ids'> = {},
): Promise<{ run: PreparedRun; outcome: Outcome }> {
  if (!source.has(['jobs'])) throw source.error([], 'has no "jobs"');
  const run = await prepareRun(source, { catalog, instances: true, ids });
  let rows = 0;
  let lastMs = 1;
  for (const { tasks } of run.jobs.workloads ?? []) {
    rows += tasks.instances?.subarray(0, tasks.count).reduce((sum, count) => sum + count, 0) ?? tasks.count;
    lastMs = Math.max(lastMs, tasks.submitMs[tasks.count - 1] ?? 0);
  }
  if (rows > MOST_ROWS) throw source.error(['jobs'], `${rows} instances are past the limit of ${MOST_ROWS} rows`);
  const outcome = await runInProcess(run, ({ nowMs }) => {
    signal?.throwIfAborted();
    onProgress?.(Math.min(1, nowMs / lastMs));
  });
  return { run, outcome };
}

/** Simulates the jobs and writes what became of each instance. The file appears whole, or not at all. */
export async function generateFile(source: ScenarioSource, options: GenerateFileOptions): Promise<GeneratedFile> {
  const { out, force, figures, onFigures, signal } = options;
  if (!force) await refuseToLose(out);
  await mkdir(dirname(out), { recursive: true }).catch(asInputError(dirname(out)));
  const staging = await mkdtemp(join(dirname(out), '.partial-')).catch(asInputError(dirname(out)));
  try {
    const { run, outcome } = await simulateInstances(source, options);
    const result = await run.resultOf(outcome);
    if (result.summary.inputs.some(({ path }) => path === resolve(out))) {
      throw new InputError(out, 'is an input of this run', 'Choose another file with --out.');
    }
    const rows = runRows(run, outcome);
    const summary = { file: out, ...factsOf(rows, outcome.endMs), ...result.summary };
    const page = runPage(result);
    const made = (...details: Section[]) => {
      const sections = [workloadSection(summary), ...details, ...page.sections];
      return { summary, page: { ...page, title: basename(out), sections } };
    };
    const table = figures ? tableOfRows(rows) : undefined;
    const charts = table ? figureSections(table) : [];
    if (table) onFigures?.(made(...charts, { title: 'Checks', notes: ['The rows are being checked.'] }));

    const partial = resolve(staging, basename(out));
    await writeExport(partial, /\.parquet$/i.test(out) ? 'parquet' : 'csv', rows);
    signal?.throwIfAborted();
    await rename(partial, out).catch(asInputError(out));
    return table ? made(...charts, checksOf(table)) : made();
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

/** The paper's figures and the results of validation, for a run that was prepared with `instances`. */
export function workloadSections(run: PreparedRun, outcome: Outcome): Section[] {
  if (!run.jobs.workloads) return [];
  const table = runTable(run, outcome);
  return [...figureSections(table), checksOf(table)];
}

function checksOf(table: InstanceTable): Section {
  return checkSection(validationOf(table, (row) => table.task.labels[table.task.code(row)]));
}

/** An earlier export can be made again from its seed; any other file may be someone's only copy. */
async function refuseToLose(file: string): Promise<void> {
  const found = await stat(file).catch(() => undefined);
  if (found?.isDirectory()) throw new InputError(file, 'is a folder, not a file');
  if (!found || (found.isFile() && found.size === 0)) return;
  const table = found.isFile() ? await openTable(file).catch(() => undefined) : undefined;
  if (table?.layout.headings.at(-1) === LAST_HEADING) return;
  throw new InputError(
    file,
    'exists, and is not an earlier export',
    'Choose another file, or replace it with --force.',
  );
}

function factsOf({ log, jobs, tasks, firstTaskOfJob, jobTypes, workload: { jobType } }: RunRows, runMs: number) {
  const { count, startMs, endMs } = log;
  const ofType = jobTypes.map(() => 0);
  for (let job = 0; jobType && job < jobs.count; job++) ofType[jobType[firstTaskOfJob[job]]]++;
  let busyMs = 0;
  for (let row = 0; row < count; row++) busyMs += (Number.isNaN(endMs[row]) ? runMs : endMs[row]) - startMs[row] || 0;
  return {
    rows: count,
    tasks: tasks.count,
    jobTypes: Object.fromEntries(jobTypes.map((name, type) => [name, ofType[type] / jobs.count])),
    meanConcurrentInstances: runMs > 0 ? busyMs / runMs : 0,
  };
}

function workloadSection({ jobs, tasks, rows, jobTypes, meanConcurrentInstances }: Generated): Section {
  const mix = Object.entries(jobTypes).sort((a, b) => b[1] - a[1]);
  return {
    title: 'Workload',
    facts: [
      ['Size', `${formatNumber(jobs.submitted)} jobs, ${formatNumber(tasks)} tasks, ${formatNumber(rows)} rows`],
      ['Running at once', `${formatNumber(meanConcurrentInstances)} instances on average`],
      ...mix.slice(0, 10).map(([name, share]): [string, string] => [name, `${formatShare(share)} of jobs`]),
    ],
  };
}
