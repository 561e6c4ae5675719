import { setTimeout as sleep } from 'node:timers/promises';
import { RunError } from '@cloudtick/kernel';
import type { Outcome, RunRecord } from '@cloudtick/protocol';
import { RunProgress, RunState } from '@cloudtick/protocol/control';
import { answersHeartbeat, Unreachable } from '@cloudtick/transport/nats';
import { type Keeper, Resumable } from '../checkpoints/keeper.ts';
import type { PreparedRun } from '../prepare/prepare.ts';
import type { RunOptions } from '../run.ts';
import { type Cluster, openCluster } from './connection.ts';
import { cancel, pause, resume, stop, submit } from './control.ts';
import { subjects } from './names.ts';
import { BRIEF_PATIENCE_MS, findProcesses, pluginsOf, Unserved } from './offers.ts';
import { getOutcome } from './run-objects.ts';
import { unlessAborted } from './unless-aborted.ts';

/** `onProgress` may take this long before the run is paused for it. */
const PAUSE_AFTER_MS = 50;
const LAST_WORD_MS = 3000;

export interface ClientOptions extends Pick<RunOptions, 'onProgress' | 'signal' | 'logger'> {
  name: string;
  /** With one, an interrupted run is stopped at a checkpoint. Without, it is cancelled. */
  keeper?: Keeper;
}

/** Has the services on a NATS server do a run. Its outcome stays there until `use` has succeeded with it. */
export async function runOnCluster<T>(
  run: PreparedRun,
  url: string,
  options: ClientOptions,
  use: (outcome: Outcome) => Promise<T>,
): Promise<T> {
  const cluster = await openCluster(url);
  try {
    const id = await startOrResume(cluster, run, options);
    options.logger?.info({ run: id }, 'submitted');
    const record = await follow(cluster, id, options).catch((cause) => letGo(cluster, id, cause, options));
    const used = await use(await getOutcome(cluster.store, record));
    await cluster.store.remove(id);
    return used;
  } finally {
    await cluster.bus.close();
  }
}

async function startOrResume(cluster: Cluster, run: PreparedRun, { name, keeper, signal }: ClientOptions) {
  const earlier = await cluster.records.get(keeper?.found?.clusterRun ?? '');
  if (earlier && earlier.state !== RunState.FAILED && earlier.state !== RunState.CANCELLED) {
    // A streamed trace has yet to be read, and the summary needs what its reader counts.
    for (const batches of run.jobs.batches()) for await (const _ of batches);
    await resume(cluster, earlier.id);
    return earlier.id;
  }
  const need = { component: 'coordinator', plugins: pluginsOf(run.catalog), patienceMs: BRIEF_PATIENCE_MS } as const;
  const [{ process: coordinator }] = await findProcesses(cluster.bus, need);
  const id = await submit(cluster, run, { name, coordinator, checkpointEveryMs: keeper?.everyMs, signal });
  await keeper?.save(run, { clusterRun: id });
  return id;
}

/** Returns the record of the finished run. */
async function follow(cluster: Cluster, id: string, { onProgress, signal }: ClientOptions): Promise<RunRecord> {
  const over = new AbortController();
  const ended = signal ? AbortSignal.any([signal, over.signal]) : over.signal;
  const unsubscribe = onProgress && passOnProgress(cluster, id, onProgress, over);
  try {
    return await unlessAborted(untilDone(cluster, id, ended), ended);
  } finally {
    unsubscribe?.();
    over.abort();
  }
}

async function untilDone({ bus, records }: Cluster, id: string, signal: AbortSignal): Promise<RunRecord> {
  let heardAt = performance.now();
  for await (const record of records.watch(id, signal)) {
    if (!record) break;
    const { state, owner, problem } = record;
    if (state === RunState.DONE) return record;
    if (state === RunState.FAILED) throw new RunError(problem);
    if (state === RunState.CANCELLED) throw new RunError('The run was cancelled.');
    if (state === RunState.STOPPED) throw new Unserved(problem || 'The run was stopped.');
    bus.patienceMs = record.patienceMs || bus.patienceMs;
    if (owner && (await answersHeartbeat(bus, owner))) heardAt = performance.now();
    else if (bus.connected && performance.now() - heardAt > bus.patienceMs) {
      throw new Unserved(
        `The coordinator has missed its heartbeats, and none has taken its place in ${bus.patienceMs / 1000} s.`,
      );
    }
  }
  throw new RunError('NATS no longer has the run: the server has lost its store.');
}

function passOnProgress(
  cluster: Cluster,
  id: string,
  onProgress: NonNullable<ClientOptions['onProgress']>,
  over: AbortController,
) {
  let held = false;
  const passOn = async (progress: RunProgress) => {
    const waiting = onProgress(progress);
    if (!waiting) return;
    held = true;
    if (await Promise.race([waiting, sleep(PAUSE_AFTER_MS, true)])) {
      await Promise.all([pause(cluster, id), waiting]);
      if (!over.signal.aborted) await resume(cluster, id);
    }
    held = false;
  };
  return cluster.bus.subscribe(subjects.progress(id), (bytes) => {
    if (!held) passOn(RunProgress.decode(bytes)).catch((cause) => over.abort(cause));
  });
}

/** Leaves a run that this client will not see to its end. */
async function letGo(cluster: Cluster, id: string, cause: Error, { keeper, signal }: ClientOptions): Promise<never> {
  const canGoOn = keeper && (signal?.aborted || cause instanceof Unserved || cause instanceof Unreachable);
  cluster.bus.patienceMs = LAST_WORD_MS;
  await (canGoOn ? stop : cancel)(cluster, id).catch(() => {});
  if (canGoOn) throw new Resumable(cause.message, keeper.file.folder);
  await keeper?.discard();
  throw cause;
}
