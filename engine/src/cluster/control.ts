// What anyone may do to a run. Each is a change to its record, which its coordinator then follows.
import { RecordKind, type RunRecord, Wish } from '@cloudtick/protocol';
import { RunState } from '@cloudtick/protocol/control';
import { CHECKPOINT_EVERY_MS } from '../checkpoints/pace.ts';
import type { PreparedRun } from '../prepare/prepare.ts';
import { type Cluster, forget } from './connection.ts';
import { objects, subjects } from './names.ts';
import { pluginsOf } from './offers.ts';
import { hasEnded, isActive } from './records.ts';
import { putInputs } from './run-objects.ts';

export interface Submission extends Partial<Pick<RunRecord, 'wish' | 'checkpointEveryMs'>> {
  name: string;
  /** The process to point to the run. */
  coordinator: string;
  /** The request that the run came from, for starting it again under another version. */
  original?: Uint8Array;
  signal?: AbortSignal;
}

export async function submit(cluster: Cluster, run: PreparedRun, submission: Submission): Promise<string> {
  const { bus, records, store } = cluster;
  const { name, wish = Wish.RUN, checkpointEveryMs = CHECKPOINT_EVERY_MS, original, signal } = submission;
  const { id } = await records.create({
    kind: RecordKind.RUN,
    name,
    plugins: pluginsOf(run.catalog),
    wish,
    checkpointEveryMs,
  });
  try {
    if (original) await store.put(objects.submission(id), original);
    const lastInputMs = await putInputs(store, id, run, signal);
    await records.change(id, (now) => (hasEnded(now) ? undefined : { state: RunState.STARTING, lastInputMs }));
  } catch (cause) {
    if (bus.connected) await forget(cluster, id);
    throw cause;
  }
  bus.publish(subjects.adopt(submission.coordinator), Buffer.from(id));
  return id;
}

/** Asks a run to pause at once, or after this many more steps. */
export function pause({ records }: Cluster, id: string, steps = 0): Promise<RunRecord | undefined> {
  return records.change(id, (now) => {
    if (now.kind !== RecordKind.RUN || !isActive(now)) return undefined;
    const from = now.wish === Wish.PAUSE ? now.pauseAtStep : now.steps;
    return { wish: Wish.PAUSE, pauseAtStep: from + steps };
  });
}

export function resume({ records }: Cluster, id: string): Promise<RunRecord | undefined> {
  return records.change(id, (now) => {
    if (now.kind !== RecordKind.RUN || hasEnded(now)) return undefined;
    return {
      wish: Wish.RUN,
      ...(now.state === RunState.STOPPED && { state: RunState.STARTING, starts: 0, problem: '' }),
    };
  });
}

/** Asks a run to save a checkpoint and free its actors. */
export function stop({ records }: Cluster, id: string): Promise<RunRecord | undefined> {
  return records.change(id, (now) => (isActive(now) ? { wish: Wish.STOP } : undefined));
}

/** It needs no coordinator: every process drops a run whose record has no owner. */
export async function cancel({ records, store }: Cluster, id: string): Promise<RunRecord | undefined> {
  const record = await records.change(id, (now) =>
    hasEnded(now) ? undefined : { state: RunState.CANCELLED, owner: '' },
  );
  if (record) await store.remove(id);
  return record;
}
