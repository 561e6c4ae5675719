import { join, parse } from 'node:path';
import type { Command } from 'commander';
import { interruption } from '../interrupt.ts';
import { positiveNumber, type ScenarioFlags, scenarioFrom, wholeNumber, withScenario } from '../options.ts';
import { progressBar } from '../progress-bar.ts';

interface CompareFlags extends ScenarioFlags {
  schedulers?: string[];
  scalers?: string[];
  seeds?: number;
  load?: number;
  threads?: number;
  out?: string;
  json?: boolean;
}

export function addCompare(program: Command): void {
  withScenario(program.command('compare').description('run the same work under several policies'))
    .option(
      '--schedulers <a,b>',
      'scheduling policies, each with a /placement if you like; the first is the baseline',
      list,
    )
    .option('--scalers <a,b>', 'scaling policies (default with --hpa: hpa,predictive,clairvoyant)', list)
    .option(
      '--seeds <count>',
      'runs of each policy (default: 10 if anything is random, else 1)',
      wholeNumber(1, 10_000),
    )
    .option('--load <share>', 'size the datacenter so that the jobs ask for this share of it', positiveNumber)
    .option('--threads <count>', 'runs at once (default: one for each core)', wholeNumber(1, 1024))
    .option('--out <folder>', 'where to put the results (default: a new folder under runs/)')
    .option('--json', 'print the comparison as JSON')
    .action(run);
}

function list(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(/[\s,]+/).filter(Boolean)];
}

async function run(file: string, flags: CompareFlags): Promise<void> {
  const source = await scenarioFrom(file, flags);
  const { compare } = await import('@cloudtick/engine/experiments');
  const { loadCatalog } = await import('@cloudtick/engine/plugins');
  const { freshFolder, REPORT_FILE, renderText } = await import('@cloudtick/results');
  const { schedulers, scalers, seeds, load, threads, out = freshFolder(`${parse(file).name}-compare`) } = flags;
  const bar = progressBar();
  const { summary, page } = await compare(source, {
    schedulers,
    scalers,
    seeds,
    load,
    threads,
    out,
    catalog: await loadCatalog(flags.plugin),
    signal: interruption(),
    onProgress: (share) => bar?.update(share, () => 'of the runs'),
  }).finally(() => bar?.clear());
  console.log(flags.json ? JSON.stringify(summary, null, 2) : renderText(page));
  console[flags.json ? 'error' : 'log'](`Report: ${join(out, REPORT_FILE)}`);
}
