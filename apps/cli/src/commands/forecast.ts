import { join, parse } from 'node:path';
import type { ForecastOptions } from '@cloudtick/engine/forecast';
import { startDatabase } from '@cloudtick/workload/database';
import { type Command, Option } from 'commander';
import { type ReadingFlags, readingFrom, repeatable, wholeNumber, withReading } from '../options.ts';
import { progressBar } from '../progress-bar.ts';

interface ForecastFlags extends ReadingFlags, Omit<ForecastOptions, 'models' | 'settings'> {
  model?: string;
  resource?: ForecastOptions['resources'];
  set?: string[];
  plugin?: string[];
  json?: boolean;
}

const count = wholeNumber(1, Number.MAX_SAFE_INTEGER);

export function addForecast(program: Command): void {
  const command = program
    .command('forecast')
    .description('train on the first 80% of a series, and score the rest')
    .argument('<series...>', 'files of series; or a file of jobs or a scenario, whose resource usage is forecast')
    .option(
      '--model <names>',
      'xgboost (default), lstm, paper-xgboost, arima, linear, seasonal-naive, last-value or auto; after a comma, more to compare',
    )
    .option('--horizon <steps>', 'how many steps ahead to forecast (default: 1)', count)
    .option('--set <key=value>', "one of the model's parameters, as in depth=6", repeatable)
    .option('--onnx <file>', 'forecast with this model, your own or an exported one')
    .option('--lags <count>', 'how many values your own model takes', count)
    .addOption(
      new Option('--device <device>', 'where ONNX runs (default: cpu)').choices(['cpu', 'cuda', 'webgpu', 'auto']),
    )
    .option('--each', 'forecast every series in the file, each on its own')
    .addOption(
      new Option('--resource <names...>', "which of a workload's resources (default: all)").choices([
        'cpu',
        'memory',
        'gpu',
        'disk',
      ]),
    )
    .option('--most-models <count>', 'series beyond this many share models (default: 4)', count)
    .option(
      '--seed <number>',
      'decides what is random in training (default: 1)',
      wholeNumber(0, Number.MAX_SAFE_INTEGER),
    )
    .option('--plugin <file>', 'add your own forecaster', repeatable)
    .option('--predictions <file>', "write the model's test rows as CSV")
    .option('--export <file>', 'write the model as ONNX')
    .option('--out <folder>', 'where to put the report (default: a new folder under runs/)')
    .option('--json', 'print the results as JSON');
  withReading(command, 'series').action(run);
}

async function run(files: string[], flags: ForecastFlags): Promise<void> {
  await startDatabase();
  const { forecast } = await import('@cloudtick/engine/forecast');
  const { loadCatalog } = await import('@cloudtick/engine/plugins');
  const { freshFolder, REPORT_FILE, renderText } = await import('@cloudtick/results');
  const out = flags.out ?? freshFolder(`${parse(files[0]).name}-forecast`);
  const bar = progressBar();
  const { summary, page } = await forecast(files, {
    ...flags,
    out,
    models: flags.model?.split(','),
    settings: flags.set,
    resources: flags.resource,
    reading: await readingFrom(flags),
    catalog: await loadCatalog(flags.plugin),
    onProgress: (share) => bar?.update(share, () => 'training and scoring'),
  }).finally(() => bar?.clear());
  console.log(flags.json ? JSON.stringify(summary, null, 2) : renderText(page));
  console[flags.json ? 'error' : 'log'](`Report: ${join(out, REPORT_FILE)}`);
}
