// A run's inputs and outcome, on their way into and out of the store.
import type { TaskBatches } from '@cloudtick/coordinator';
import { Outcome, type RunRecord, type RunSetup, Setup, type TaskBatch, WorkloadPart } from '@cloudtick/protocol';
import { assembleResult, type RunResult } from '@cloudtick/results';
import type { ObjectStore } from '@cloudtick/transport/nats';
import type { PreparedRun } from '../prepare/prepare.ts';
import { lastInputMs } from '../progress.ts';
import { objects } from './names.ts';

const PART_BYTES = 2_000_000;

export function putSetup(store: ObjectStore, run: string, { spec, series, files }: RunSetup): Promise<void> {
  return store.put(objects.setup(run), Setup.encode({ specJson: JSON.stringify(spec), series, files }).finish());
}

export async function getSetup(store: ObjectStore, run: string): Promise<RunSetup> {
  const { specJson, series, files } = Setup.decode(await store.get(objects.setup(run)));
  return { spec: JSON.parse(specJson), series, files };
}

/** Stores all that the services need, and returns when the last input ends. */
export async function putInputs(
  store: ObjectStore,
  id: string,
  run: PreparedRun,
  signal?: AbortSignal,
): Promise<number> {
  const { spec } = run.setup;
  await putSetup(store, id, run.setup);
  let lastMs = lastInputMs(run);
  for (const [shard, batches] of run.jobs.batches().entries()) {
    lastMs = Math.max(lastMs, await putWorkload(store, id, shard, batches, signal));
  }
  const description = { spec, attachments: run.attachments, ...(await run.describe()) };
  await store.put(objects.description(id), Buffer.from(JSON.stringify(description)));
  return spec.scenario.duration ?? lastMs;
}

/** One part travels while the next is read. Returns the time of the last submission. */
async function putWorkload(store: ObjectStore, id: string, shard: number, batches: TaskBatches, signal?: AbortSignal) {
  let [part, bytes, lastMs] = [0, 0, 0];
  const encoded: Uint8Array[] = [];
  let sent = Promise.resolve();
  try {
    for await (const batch of batches) {
      signal?.throwIfAborted();
      // Encoded messages, end to end, are the encoding of one message with all their batches.
      encoded.push(WorkloadPart.encode({ batches: [batch] }).finish());
      bytes += encoded[encoded.length - 1].length;
      lastMs = batch.tasks.submitMs[batch.tasks.count - 1] ?? lastMs;
      if (bytes < PART_BYTES && !batch.last) continue;
      await sent;
      sent = store.put(objects.workload(id, shard, part++), Buffer.concat(encoded.splice(0)));
      sent.catch(() => {});
      bytes = 0;
    }
  } finally {
    // Even after a failure: a part that arrived after the run's removal would stay for ever.
    await sent;
  }
  return lastMs;
}

/** One part is fetched while the last is simulated. */
export async function* getWorkload(store: ObjectStore, run: string, shard: number): AsyncGenerator<TaskBatch> {
  let next = store.get(objects.workload(run, shard, 0));
  for (let part = 1, ended = false; !ended; part++) {
    const { batches } = WorkloadPart.decode(await next);
    ended = batches[batches.length - 1].last;
    if (!ended) next = store.get(objects.workload(run, shard, part));
    next.catch(() => {});
    yield* batches;
  }
}

export async function getOutcome(store: ObjectStore, { id, epoch }: RunRecord): Promise<Outcome> {
  return Outcome.decode(await store.get(objects.outcome(id, epoch)));
}

export async function getResult(store: ObjectStore, record: RunRecord): Promise<RunResult> {
  const { spec, attachments, scenario, provenance } = JSON.parse(
    Buffer.from(await store.get(objects.description(record.id))).toString(),
  );
  return { ...assembleResult(await getOutcome(store, record), spec, scenario, provenance), attachments };
}
