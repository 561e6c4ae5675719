import type { ServiceFacts } from '@cloudtick/engine';
import type { ScenarioSource } from '@cloudtick/scenario';
import { LOG_LEVELS, type LogLevel } from '@cloudtick/telemetry';
import { startDatabase } from '@cloudtick/workload/database';
import { type Command, InvalidArgumentError, Option } from 'commander';

export interface ScenarioFlags extends ServiceFacts {
  set?: string[];
  plugin?: string[];
}

/** Adds the scenario argument, and the flags that every command which reads one takes. */
export function withScenario(command: Command): Command {
  return command
    .argument('<scenario>', 'a scenario file, or a file of jobs or traffic')
    .option('--set <key=value>', 'override one value, as in services.0.scaler.risk=0.02', repeatable)
    .option('--unit <unit>', "a series' unit: rps, count, counter, cores or millicores")
    .option('--replica-capacity <load>', 'what one replica serves', positiveNumber)
    .option('--startup <duration>', 'how long a replica takes to start')
    .option('--scaler <policy>', 'the scaling policy')
    .option('--hpa <manifest>', 'scale with this HorizontalPodAutoscaler')
    .option('--plugin <file>', 'add your own scheduler, scaler or forecaster', repeatable);
}

export async function scenarioFrom(file: string, flags: ScenarioFlags): Promise<ScenarioSource> {
  await startDatabase();
  const { openScenario } = await import('@cloudtick/engine');
  return (await openScenario(file, flags)).withSettings(flags.set ?? []);
}

export function logLevelOption(level?: LogLevel): Option {
  return new Option('--log-level <level>', 'write JSON logs to stderr').choices(LOG_LEVELS).default(level);
}

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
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
