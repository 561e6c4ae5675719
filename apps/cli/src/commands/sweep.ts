import { join } from 'node:path';
import { InputError, RunError } from '@cloudtick/kernel';
import type { Command } from 'commander';
import { interruption } from '../interrupt.ts';
import { repeatable, type ScenarioFlags, scenarioFrom, wholeNumber, withScenario } from '../options.ts';
import { progressBar } from '../progress-bar.ts';

interface SweepFlags extends ScenarioFlags {
  vary?: string[];
  seeds: number;
  threads?: number;
  nats?: string;
  out?: string;
  json?: boolean;
}

export function addSweep(program: Command): void {
  withScenario(
    program.command('sweep').description('run a grid of settings; the same command goes on after an interruption'),
  )
    .option('--vary <key=values>', 'try each value, as in services.0.scaler.risk=0.01,0.05', repeatable)
    .option('--seeds <n>', 'run each point with this many seeds', wholeNumber(1, 100_000), 1)
    .option('--threads <n>', 'how many runs go on at once here (default: one for each core)', wholeNumber(1, 1024))
    .option('--nats <url>', 'run on the workers of this NATS server')
    .option('--out <folder>', 'where to put the results (default: a new folder under runs/)')
    .option('--json', 'print the results as JSON')
    .action(runSweep);
}

async function runSweep(file: string, flags: SweepFlags): Promise<void> {
  const { vary = [], seeds, threads, nats, out = true, json } = flags;
  if (vary.length === 0 && seeds === 1) {
    throw new InputError('sweep', 'there is nothing to vary', 'For example: --vary tick=15s,1m, or --seeds 10.');
  }
  const source = await scenarioFrom(file, flags);
  const { parseAxis, sweep } = await import('@cloudtick/engine/sweep');
  const { loadCatalog } = await import('@cloudtick/engine/plugins');
  const { REPORT_FILE, renderText } = await import('@cloudtick/results');
  const bar = progressBar();
  const {
    summary,
    page,
    folder = '',
  } = await sweep(source, {
    vary: vary.map(parseAxis),
    seeds,
    threads,
    nats,
    out,
    catalog: await loadCatalog(flags.plugin),
    signal: interruption(),
    onNotice: console.error,
    onProgress: (done, total) => bar?.update(done / total, () => `${done} of ${total} runs`),
  }).finally(() => bar?.clear());
  console.log(json ? JSON.stringify(summary, null, 2) : renderText(page));
  console[json ? 'error' : 'log'](`Report: ${join(folder, REPORT_FILE)}`);
  if (summary.failed > 0) throw new RunError(`${summary.failed} of ${summary.runs.length} runs failed.`);
}
