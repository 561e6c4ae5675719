import { type AtRest, castOf, conduct } from '@cloudtick/coordinator';
import type { Address, Outcome } from '@cloudtick/protocol';
import { Stage } from '@cloudtick/transport';
import { actorFactory } from './catalog.ts';
import { type Keeper, Resumable } from './checkpoints/keeper.ts';
import { CheckpointPace } from './checkpoints/pace.ts';
import type { PreparedRun } from './prepare/prepare.ts';

/** Runs every actor on one stage. With a keeper it saves checkpoints, and a last one when `signal` aborts. */
export async function runInProcess(
  run: PreparedRun,
  atRest?: AtRest,
  { keeper, signal }: { keeper?: Keeper; signal?: AbortSignal } = {},
): Promise<Outcome> {
  const { setup, catalog, jobs } = run;
  const cast = castOf(setup.spec);
  const stage = new Stage(setup, actorFactory(catalog));
  const pace = keeper && new CheckpointPace(keeper.everyMs);
  const save = async (into: Keeper) => {
    let snapshots: Record<Address, Uint8Array>;
    try {
      snapshots = Object.fromEntries(cast.map((address) => [address, stage.snapshot(address)]));
    } catch (cause) {
      // A plug-in may keep something that is not plain data. That costs the run its checkpoints, and no more.
      pace?.stop();
      into.onNotice?.(`This run cannot be checkpointed: ${(cause as Error).message}`);
      return signal?.throwIfAborted();
    }
    await into.save(run, { snapshots });
    if (signal?.aborted) throw new Resumable(signal.reason.message, into.file.folder);
  };
  try {
    for (const address of cast) stage.spawn(address, keeper?.found?.snapshots[address]);
    return await conduct(stage, jobs.batches(), (stepped) => {
      if (keeper && (pace?.due || signal?.aborted)) return pace?.take(() => save(keeper)).then(() => atRest?.(stepped));
      signal?.throwIfAborted();
      return atRest?.(stepped);
    });
  } finally {
    pace?.stop();
    await stage.close();
  }
}
