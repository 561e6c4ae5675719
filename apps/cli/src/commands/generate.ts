import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { interruption } from '../interrupt.ts';
import { type ReadingFlags, readingFrom, repeatable, wholeNumber, withReading } from '../options.ts';
import { progressBar } from '../progress-bar.ts';

interface GenerateFlags extends ReadingFlags {
  jobs?: number;
  tasksPerJob?: number;
  instancesPerTask?: number;
  seed?: number;
  window?: string;
  arrivals?: string;
  like?: string;
  preset?: string;
  set?: string[];
  out: string;
  force?: boolean;
  report?: string;
  json?: boolean;
}

const KEYS = {
  jobs: 'jobs.generate.jobs',
  tasksPerJob: 'jobs.generate.tasksPerJob',
  instancesPerTask: 'jobs.generate.instancesPerTask',
  window: 'jobs.generate.window',
  arrivals: 'jobs.generate.arrivals',
  like: 'jobs.generate.like',
  preset: 'datacenters.0.preset',
  seed: 'seed',
};

export function addGenerate(program: Command): void {
  const count = wholeNumber(1, Number.MAX_SAFE_INTEGER);
  withReading(program.command('generate'), 'jobs')
    .description('make a synthetic workload, simulate it, and write a row for each instance')
    .argument('[scenario]', 'a scenario with your own job types, datacenter or scheduler')
    .option('--jobs <count>', 'how many jobs (default: 10000)', count)
    .option('--tasks-per-job <most>', 'each job has from 1 to this many tasks (default: 5)', count)
    .option('--instances-per-task <most>', 'each task has from 1 to this many instances (default: 5)', count)
    .option(
      '--seed <number>',
      'decides everything that is random (default: 1)',
      wholeNumber(0, Number.MAX_SAFE_INTEGER),
    )
    .option('--window <duration>', 'the time over which jobs arrive (default: 7d)')
    .option('--arrivals <pattern>', 'uniform, daily, weekly or bursty (default: uniform)')
    .option('--like <trace>', 'resemble this trace in sizes, run times and arrivals')
    .addOption(
      new Option('--preset <name>', "run on the paper's pool, not one sized to the jobs").choices(['cloudygui']),
    )
    .option('--set <key=value>', 'override one value of the scenario, as in jobs.retries=2', repeatable)
    .option('--out <file>', 'a .csv, .csv.gz or .parquet file', 'workload.csv')
    .option('--force', 'replace the file even if it is not an earlier export')
    .option('--report <folder>', "also write a report with the paper's figures")
    .option('--json', 'print the summary as JSON')
    .action(generate);
}

async function generate(file: string | undefined, flags: GenerateFlags): Promise<void> {
  const { ScenarioSource } = await import('@cloudtick/scenario');
  const { checkFolder, renderText } = await import('@cloudtick/results');
  const { flagOf, withTraceOptions } = await import('@cloudtick/engine');
  const { generateFile, writeReport } = await import('@cloudtick/engine/workloads');
  let source = file ? await ScenarioSource.read(file) : new ScenarioSource({}, 'generate');
  if (!source.has(['jobs', 'trace']) && !source.has(['jobs', 'generate']))
    source = source.with('jobs.generate', {}, source.name);
  const given = { ...flags, like: flags.like && resolve(flags.like) };
  for (const [name, key] of Object.entries(KEYS)) {
    const value = given[name as keyof typeof KEYS];
    if (value !== undefined) source = source.with(key, value, flagOf(name));
  }
  source = withTraceOptions(source, await readingFrom(flags));
  if (flags.report) await checkFolder(flags.report);
  const bar = progressBar();
  const made = await generateFile(source.withSettings(flags.set ?? []), {
    out: flags.out,
    force: flags.force,
    figures: flags.report !== undefined,
    signal: interruption(),
    onProgress: bar && ((share) => bar.update(share, () => 'simulating')),
  }).finally(() => bar?.clear());
  console.log(flags.json ? JSON.stringify(made.summary, null, 2) : renderText(made.page));
  console[flags.json ? 'error' : 'log'](`Wrote ${flags.out}`);
  if (flags.report) console[flags.json ? 'error' : 'log'](`Report: ${await writeReport(flags.report, made)}`);
}
