import { join, parse } from 'node:path';
import type { Command } from 'commander';
import { interruption } from '../interrupt.ts';
import { positiveNumber, type ScenarioFlags, scenarioFrom, wholeNumber, withScenario } from '../options.ts';
import { progressBar } from '../progress-bar.ts';

interface TuneFlags extends ScenarioFlags {
  maxOverload?: number;
  service?: string;
  trials?: number;
  split?: number;
  out?: string;
  json?: boolean;
}

export function addTune(program: Command): void {
  withScenario(program.command('tune').description('find the cheapest scaler settings that keep a limit on overload'))
    .option('--max-overload <share>', 'the share of requests that may meet an overload (default: 0.01)', Number)
    .option('--service <name>', 'the service to tune, where there are several')
    .option('--trials <count>', 'the most settings to try (default: 200)', wholeNumber(1, 10_000))
    .option('--split <share>', 'the share of the data to search on (default: 0.7)', positiveNumber)
    .option('--out <folder>', 'where to put the results (default: a new folder under runs/)')
    .option('--json', 'print the summary as JSON')
    .action(run);
}

async function run(file: string, flags: TuneFlags): Promise<void> {
  const source = await scenarioFrom(file, flags);
  const { tune } = await import('@cloudtick/engine/tune');
  const { loadCatalog } = await import('@cloudtick/engine/plugins');
  const { freshFolder, REPORT_FILE, renderText } = await import('@cloudtick/results');
  const { maxOverload, service, trials, split, out = freshFolder(`${parse(file).name}-tune`) } = flags;
  const bar = progressBar();
  const { summary, page, manifests } = await tune(source, {
    maxOverload,
    service,
    trials,
    split,
    out,
    catalog: await loadCatalog(flags.plugin),
    signal: interruption(),
    onProgress: (share) => bar?.update(share, () => 'trying settings'),
  }).finally(() => bar?.clear());
  console.log(flags.json ? JSON.stringify(summary, null, 2) : renderText(page));
  const say = flags.json ? console.error : console.log;
  if (flags.json) for (const warning of summary.warnings) say(`Warning: ${warning}`);
  const [alone, withWorkload] = Object.keys(manifests);
  if (alone) say(`Manifest to apply: ${join(out, alone)}`);
  if (withWorkload) say(`The same with its workload, for --hpa: ${join(out, withWorkload)}`);
  say(`Report: ${join(out, REPORT_FILE)}`);
}
