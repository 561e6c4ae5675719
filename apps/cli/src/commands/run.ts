import { join, parse } from 'node:path';
import { createLogger, type LogLevel } from '@cloudtick/telemetry';
import { type Command, Option } from 'commander';
import { durationFlag } from '../duration-flag.ts';
import { interruption } from '../interrupt.ts';
import { logLevelOption, type ScenarioFlags, scenarioFrom, withScenario } from '../options.ts';
import { progressBar } from '../progress-bar.ts';

interface RunFlags extends ScenarioFlags {
  out?: string;
  nats?: string;
  instances?: 'csv' | 'parquet';
  resume?: boolean;
  checkpointEvery: string;
  json?: boolean;
  logLevel?: LogLevel;
}

export function addRun(program: Command): void {
  withScenario(program.command('run').description('simulate one scenario'))
    .option('--out <folder>', 'where to put the results (default: a new folder under runs/)')
    .option('--nats <url>', 'run on the services of this NATS server')
    .option('--resume', 'go on with an interrupted run: the one in --out, or else the latest of this scenario')
    .option('--checkpoint-every <duration>', 'the wall time between checkpoints', '30s')
    .addOption(
      new Option('--instances [format]', 'also write a row for each instance')
        .choices(['csv', 'parquet'])
        .preset('csv'),
    )
    .option('--json', 'print the summary as JSON')
    .addOption(logLevelOption())
    .action(run);
}

async function run(file: string, flags: RunFlags): Promise<void> {
  const source = await scenarioFrom(file, flags);
  const { runScenario } = await import('@cloudtick/engine');
  const { formatNumber, formatSeconds, freshFolder, REPORT_FILE, renderText, runPage } = await import(
    '@cloudtick/results'
  );
  const { CHECKPOINT_FILE, unfinishedFolders } = await import('@cloudtick/engine/checkpoints');
  const { name } = parse(file);
  const [unfinished] = flags.resume ? await unfinishedFolders(name, CHECKPOINT_FILE) : [];
  const out = flags.out ?? unfinished ?? freshFolder(name);
  const everyMs = await durationFlag('--checkpoint-every', flags.checkpointEvery);
  const bar = progressBar();
  const result = await runScenario(source, {
    out,
    catalog: flags.plugin && (await (await import('@cloudtick/engine/plugins')).loadCatalog(flags.plugin)),
    nats: flags.nats,
    checkpoints: { everyMs, resume: flags.resume, onNotice: console.error },
    instances: flags.instances,
    signal: interruption(),
    logger: flags.logLevel && (await createLogger('run', flags.logLevel)),
    onProgress:
      bar &&
      (({ share, simulatedMs, jobsEnded }) =>
        bar.update(
          share,
          () =>
            `${formatSeconds(simulatedMs / 1000)} simulated${jobsEnded ? `, ${formatNumber(jobsEnded)} jobs done` : ''}`,
        )),
  }).finally(() => bar?.clear());
  console.log(flags.json ? JSON.stringify(result.summary, null, 2) : renderText(runPage(result)));
  console[flags.json ? 'error' : 'log'](`Report: ${join(out, REPORT_FILE)}`);
}
