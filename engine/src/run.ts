import type { Outcome, Stepped } from '@cloudtick/protocol';
import { checkFolder, RUN_FILES, type RunResult, writeRunFolder } from '@cloudtick/results';
import type { ScenarioSource } from '@cloudtick/scenario';
import type { Logger } from '@cloudtick/telemetry';
import { OutOfOrder, type TableFormat } from '@cloudtick/workload';
import { runInProcess } from './in-process.ts';
import { writeInstances } from './instances.ts';
import { type PreparedRun, type PrepareOptions, prepareRun } from './prepare/prepare.ts';
import { type Progress, progressMeter } from './progress.ts';

export interface RunOptions extends Pick<PrepareOptions, 'catalog' | 'cache'> {
  /** The run folder to write, if any. */
  out?: string;
  /** Adds a row for each instance to the run folder. */
  instances?: TableFormat;
  /** The URL of a NATS server whose services are to do the run. */
  nats?: string;
  /** Called often. In one process, the run waits for a promise that it returns. */
  onProgress?(progress: Progress): void | Promise<void>;
  signal?: AbortSignal;
  logger?: Logger;
}

/** One simulation, from the scenario to its result. */
export async function runScenario(source: ScenarioSource, options: RunOptions = {}): Promise<RunResult> {
  const { out, instances, nats, cache, logger } = options;
  const instancesFile = `instances.${instances}`;
  if (out !== undefined) await checkFolder(out, [...RUN_FILES, instancesFile]);

  const { run, outcome } = await attempt(source, options, !nats && !cache).catch((cause) => {
    if (!(cause instanceof OutOfOrder)) throw cause;
    logger?.info('the trace is not in order of submission; starting again with it sorted');
    return attempt(source, options, false);
  });
  const result = await run.resultOf(outcome);
  logger?.info({ digest: result.summary.digest, ticks: outcome.ticks }, 'run finished');
  const extras = instances && { [instancesFile]: (file: string) => writeInstances(file, instances, run, outcome) };
  if (out !== undefined) await writeRunFolder(out, result, extras);
  return result;
}

async function attempt(
  source: ScenarioSource,
  options: RunOptions,
  stream: boolean,
): Promise<{ run: PreparedRun; outcome: Outcome }> {
  const { catalog, cache, nats, onProgress, signal, logger } = options;
  const run = await prepareRun(source, { catalog, cache, stream, instances: options.instances !== undefined });
  logger?.info({ scenario: source.name }, 'run started');
  const progressOf = progressMeter(run);
  const atRest = (stepped: Stepped) => {
    signal?.throwIfAborted();
    return onProgress?.(progressOf(stepped));
  };
  if (!nats) return { run, outcome: await runInProcess(run, atRest) };
  const { runOnCluster } = await import('./cluster/client.ts');
  return { run, outcome: await runOnCluster(run, nats, atRest, signal) };
}
