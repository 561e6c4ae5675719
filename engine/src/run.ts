import type { Outcome, Stepped } from '@cloudtick/protocol';
import { checkFolder, RUN_FILES, type RunResult, writeRunFolder } from '@cloudtick/results';
import { type ScenarioSource, stemOf } from '@cloudtick/scenario';
import type { Logger } from '@cloudtick/telemetry';
import { OutOfOrder, type TableFormat } from '@cloudtick/workload';
import { type CheckpointOptions, Keeper } from './checkpoints/keeper.ts';
import { runInProcess } from './in-process.ts';
import { writeInstances } from './instances.ts';
import { type PreparedRun, type PrepareOptions, prepareRun } from './prepare/prepare.ts';
import { lastInputMs, type Progress, progressMeter } from './progress.ts';

export interface RunOptions extends Pick<PrepareOptions, 'catalog' | 'cache'> {
  /** The run folder to write, if any. */
  out?: string;
  /** Adds a row for each instance to the run folder. */
  instances?: TableFormat;
  /** The URL of a NATS server whose services are to do the run. */
  nats?: string;
  /** Keeps a checkpoint in `out` until the run has finished, so that it can go on after a crash or an abort. */
  checkpoints?: CheckpointOptions;
  /** Called often. The run pauses until a promise that it returns has settled. */
  onProgress?(progress: Progress): void | Promise<void>;
  signal?: AbortSignal;
  logger?: Logger;
}

/** One simulation, from the scenario to its result. */
export async function runScenario(source: ScenarioSource, options: RunOptions = {}): Promise<RunResult> {
  const { out, instances, nats, cache, checkpoints, logger } = options;
  if (out !== undefined) await checkFolder(out, [...RUN_FILES, `instances.${instances}`]);
  const keeper = out !== undefined && checkpoints ? await Keeper.open(out, checkpoints, Boolean(nats)) : undefined;

  return attempt(source, options, keeper, keeper?.found?.streamed ?? !cache).catch(async (cause) => {
    if (!(cause instanceof OutOfOrder)) throw cause;
    logger?.info('the trace is not in order of submission; starting again with it sorted');
    await keeper?.discard();
    return attempt(source, options, keeper, false);
  });
}

async function attempt(
  source: ScenarioSource,
  options: RunOptions,
  keeper: Keeper | undefined,
  stream: boolean,
): Promise<RunResult> {
  const { catalog, cache, nats, onProgress, signal, logger } = options;
  const run = await prepareRun(source, { catalog, cache, stream, instances: options.instances !== undefined });
  await keeper?.check(run);
  logger?.info({ scenario: source.name }, 'run started');
  const finish = async (outcome: Outcome) => {
    const result = await saveResult(run, outcome, options);
    await keeper?.discard();
    return result;
  };
  if (nats) {
    const { runOnCluster } = await import('./cluster/client.ts');
    return runOnCluster(run, nats, { name: stemOf(source.name), keeper, onProgress, signal, logger }, finish);
  }
  const progressOf = progressMeter(run.setup.spec, lastInputMs(run));
  const atRest = onProgress && ((stepped: Stepped) => onProgress(progressOf(stepped)));
  return finish(await runInProcess(run, atRest, { keeper, signal }));
}

async function saveResult(
  run: PreparedRun,
  outcome: Outcome,
  { out, instances, logger }: RunOptions,
): Promise<RunResult> {
  const result = await run.resultOf(outcome);
  logger?.info({ digest: result.summary.digest, ticks: outcome.ticks }, 'run finished');
  const extras = instances && {
    [`instances.${instances}`]: (file: string) => writeInstances(file, instances, run, outcome),
  };
  if (out !== undefined) await writeRunFolder(out, result, extras);
  return result;
}
