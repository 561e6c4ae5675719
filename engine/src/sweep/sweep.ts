import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { RunError } from '@cloudtick/kernel';
import {
  checkFolder,
  freshFolder,
  type Page,
  REPORT_FILE,
  renderHtml,
  SUMMARY_FILE,
  writeFolder,
} from '@cloudtick/results';
import { type ScenarioSource, stemOf } from '@cloudtick/scenario';
import { builtIns } from '../catalog.ts';
import { unfinishedFolders } from '../checkpoints/unfinished.ts';
import { pluginsOf } from '../cluster/offers.ts';
import { type RunnerOptions, withRunner } from '../experiments/runner.ts';
import { FileCache } from '../prepare/files.ts';
import { PRODUCT_VERSION } from '../version.ts';
import { type Axis, Grid } from './grid.ts';
import { JOURNAL_FILE, Journal } from './journal.ts';
import { sweepPage } from './page.ts';
import { type Row, rowOf } from './row.ts';
import { type SweepSummary, summariseSweep, writeSweepTable } from './summary.ts';
import { survey } from './survey.ts';

const TABLE_FILE = 'results.csv';
/** Every thread gets a copy of a batch's scenarios, so this bounds their memory. */
const BATCH_RUNS = 1000;

export interface SweepOptions extends RunnerOptions {
  vary?: Axis[];
  /** How many seeds each point is run with. */
  seeds?: number;
  /** The URL of a NATS server whose workers are to do the runs. */
  nats?: string;
  /** The folder to write, if any. True means a new one under runs/, or the one where this very sweep was interrupted. */
  out?: string | true;
  onNotice?(text: string): void;
}

/** A grid of runs. One that fails gets its reason in the table, and does not stop the others. */
export async function sweep(
  source: ScenarioSource,
  options: SweepOptions = {},
): Promise<{ summary: SweepSummary; page: Page; folder?: string }> {
  const {
    vary = [],
    seeds = 1,
    catalog = builtIns,
    cache = new FileCache(),
    nats,
    signal,
    onProgress,
    onNotice,
  } = options;
  const name = stemOf(source.name);
  const grid = new Grid(source, vary, seeds, Date.now());
  const { inputs, assumptions, attachments } = await survey(grid, { catalog, cache, signal });
  const identity = createHash('sha256')
    .update(JSON.stringify([PRODUCT_VERSION, source.data, vary, seeds, inputs.map(({ sha256 }) => sha256)]))
    .digest('hex');
  const folder = options.out === true ? await defaultFolder(`${name}-sweep`, identity) : options.out;
  if (folder !== undefined) await checkFolder(folder, [SUMMARY_FILE, TABLE_FILE, REPORT_FILE]);

  const journal = await Journal.open(folder, identity);
  if (journal.rows.size > 0)
    onNotice?.(`Going on with the sweep in ${folder}: ${journal.rows.size} of ${grid.runs} runs are done.`);
  const add = (row: Row) => {
    journal.add(row);
    onProgress?.(journal.rows.size, grid.runs);
  };
  try {
    if (nats) {
      const { sweepOnCluster } = await import('./on-cluster.ts');
      const plugins = pluginsOf(catalog);
      const files = inputs
        .filter(({ path, sha256 }) => !plugins.includes(sha256) && existsSync(path))
        .map(({ path }) => path);
      await sweepOnCluster(nats, { name, grid, files, plugins, journal, add, signal });
    } else await sweepHere(grid, journal, add, { ...options, catalog, cache, onProgress: undefined });
  } catch (cause) {
    if (!(cause instanceof RunError) || folder === undefined || journal.rows.size === 0) throw cause;
    throw new RunError(
      `${cause.message}\n  ${journal.rows.size} of ${grid.runs} runs are done. The same command goes on from there.`,
    );
  }

  const summary = summariseSweep(grid, journal.rows, { name, productVersion: PRODUCT_VERSION, inputs, assumptions });
  const page = sweepPage(summary);
  if (folder !== undefined) {
    await writeFolder(folder, {
      [SUMMARY_FILE]: `${JSON.stringify(summary, null, 2)}\n`,
      [TABLE_FILE]: (file) => writeSweepTable(file, summary),
      [REPORT_FILE]: await renderHtml(page),
      ...attachments,
    });
    await journal.remove();
  }
  return { summary, page, folder };
}

async function defaultFolder(name: string, identity: string): Promise<string> {
  for (const folder of await unfinishedFolders(name, JOURNAL_FILE))
    if (await Journal.isOf(folder, identity)) return folder;
  return freshFolder(name);
}

function sweepHere(grid: Grid, journal: Journal, add: (row: Row) => void, options: RunnerOptions): Promise<void> {
  const runs = Array.from({ length: grid.runs }, (_, run) => run).filter((run) => !journal.rows.has(run));
  return withRunner(options, async (runner) => {
    while (runs.length > 0) {
      const batch = runs.splice(0, BATCH_RUNS);
      await runner.each(
        batch.map((run) => grid.sourceOf(run)),
        (answer) => {
          const run = batch[answer.index];
          add('error' in answer ? { run, error: answer.error.message } : rowOf(run, answer.value));
        },
      );
    }
  });
}
