import type { ServiceFacts } from '@cloudtick/engine';
import type { ReadingInput, ScenarioSource } from '@cloudtick/scenario';
import { LOG_LEVELS, type LogLevel } from '@cloudtick/telemetry';
import { startDatabase } from '@cloudtick/workload/database';
import { type Command, InvalidArgumentError, Option } from 'commander';

/** The flags of `withReading`. Most have the name of their scenario key. */
export interface ReadingFlags extends Omit<ReadingInput, 'labels' | 'columns'> {
  label?: Record<string, string>;
  map?: Record<string, string>;
}

export interface ScenarioFlags extends ServiceFacts, ReadingFlags {
  set?: string[];
  plugin?: string[];
}

/** Adds the scenario argument, and the flags that every command which reads one takes. */
export function withScenario(command: Command): Command {
  return withReading(command)
    .argument('<scenario>', 'a scenario file, or a file of jobs or traffic')
    .option('--set <key=value>', 'override one value, as in services.0.scaler.risk=0.02', repeatable)
    .option('--unit <unit>', "a series' unit: rps, count, counter, cores, millicores, percent or utilisation")
    .option('--replica-capacity <load>', 'what one replica serves')
    .option('--startup <duration>', 'how long a replica takes to start')
    .option('--scaler <policy>', 'the scaling policy')
    .option('--hpa <manifest>', 'scale with this HorizontalPodAutoscaler or KEDA ScaledObject')
    .option('--plugin <file>', 'add your own scheduler, scaler or forecaster', repeatable);
}

/** Adds the flags that say how to read a data file: those for `kind`, or for both kinds. */
export function withReading(command: Command, kind?: 'jobs' | 'series'): Command {
  const options = [
    new Option('--format <name>', "the file's format (default: recognised by content)"),
    new Option('--from <time>', "start at this date and time, or this long after the file's start"),
    new Option('--to <time>', 'stop there'),
    new Option('--last <duration>', 'read only this much, from the end'),
    new Option('--date-order <order>', 'dmy or mdy, for dates like 01/02/2025'),
    new Option('--decimal <mark>', 'point or comma, for numbers like 1,234'),
    new Option('--time-unit <unit>', 'd, h, m, s, ms, us or ns, for times that are plain numbers'),
    ...(kind === 'jobs' ? [] : seriesFlags()),
    ...(kind === 'series' ? [] : jobFlags()),
  ];
  for (const option of options) command.addOption(option.helpGroup('Reading a data file:'));
  return command;
}

function seriesFlags(): Option[] {
  return [
    new Option('--column <heading>', 'the column of values; several are summed').argParser(repeatable),
    new Option('--label <name=value>', 'keep the series with this label; * matches any text').argParser(pairs),
    new Option('--sum', 'add up all the series that are left'),
    new Option('--scale <factor>', 'multiply every value').argParser(positiveNumber),
    new Option('--counter', 'the values are running totals'),
    new Option('--count-rows', 'each row is one request'),
    new Option('--time-column <heading>', 'the column of times'),
    new Option('--step <duration>', 'the time between samples'),
    new Option('--gaps <rule>', 'hold or zero, for missing samples (default: hold)'),
  ];
}

function jobFlags(): Option[] {
  return [
    new Option('--map <column=heading>', 'read any table of jobs, as in submit=Queued').argParser(pairs),
    new Option('--cycles <rule>', 'refuse or repair, for a cycle of dependencies (default: refuse)'),
    new Option('--nodes <file>', "the trace's list of nodes"),
    new Option('--fragments <file>', "OpenDC's fragments.parquet"),
    new Option('--machine-cpu <cores>', 'what a normalised CPU request is a share of'),
    new Option('--machine-memory <size>', 'what a normalised memory request is a share of'),
  ];
}

/** The reading options among a command's flags, as a scenario would write them. */
export async function readingFrom(flags: ReadingFlags): Promise<ReadingInput> {
  const { seriesOptions, traceOptions } = await import('@cloudtick/scenario');
  const keys = { ...traceOptions.shape, ...seriesOptions.shape };
  const given = Object.entries({ ...flags, labels: flags.label, columns: flags.map });
  return Object.fromEntries(given.filter(([key, value]) => key in keys && value !== undefined));
}

export async function scenarioFrom(file: string, flags: ScenarioFlags): Promise<ScenarioSource> {
  await startDatabase();
  const { openScenario } = await import('@cloudtick/engine');
  return (await openScenario(file, flags, await readingFrom(flags))).withSettings(flags.set ?? []);
}

export function logLevelOption(level?: LogLevel): Option {
  return new Option('--log-level <level>', 'write JSON logs to stderr').choices(LOG_LEVELS).default(level);
}

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function pairs(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Expected a name, an equals sign and a value.');
  return { ...earlier, [name]: value };
}

export function positiveNumber(text: string): number {
  const value = Number(text);
  if (!(value > 0 && value < Infinity)) throw new InvalidArgumentError('Expected a number above 0.');
  return value;
}

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    const value = /^\d+$/.test(text) ? Number(text) : Number.NaN;
    if (!(value >= least && value <= most))
      throw new InvalidArgumentError(`Expected a whole number from ${least} to ${most}.`);
    return value;
  };
}

export const port = wholeNumber(0, 65_535);
