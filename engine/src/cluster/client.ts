import { randomUUID } from 'node:crypto';
import type { AtRest } from '@cloudtick/coordinator';
import { RunError } from '@cloudtick/kernel';
import { Outcome, RunEvent, Submit, type TaskBatch, Workloads } from '@cloudtick/protocol';
import { Bus, watchHeartbeats } from '@cloudtick/transport/nats';
import type { PreparedRun } from '../prepare/prepare.ts';
import { handOver, putSetup } from './handover.ts';
import { objects, subjects } from './names.ts';

/** Hands a run to the services on a NATS server, and waits for its outcome. */
export async function runOnCluster(
  { setup, jobs }: PreparedRun,
  url: string,
  onProgress: AtRest,
  signal?: AbortSignal,
): Promise<Outcome> {
  const bus = await Bus.connect(url);
  const run = randomUUID();
  const over = new AbortController();
  try {
    const shards = jobs.batches().map((batches) => ({ batches: [...(batches as Iterable<TaskBatch>)] }));
    await putSetup(bus, run, setup);
    await bus.put(objects.workloads(run), Workloads.encode({ shards }).finish());
    const stored = new Promise<string>((resolve, reject) => {
      signal?.addEventListener('abort', () => reject(signal.reason));
      bus.subscribe(subjects.events(run), (bytes) => {
        const { event } = RunEvent.decode(bytes);
        if (event?.$case === 'outcome') resolve(event.value);
        else if (event?.$case === 'failure') reject(new RunError(event.value));
        else if (event && !signal?.aborted) void onProgress(event.value);
      });
    });
    stored.catch(() => {});
    const process = await handOver(bus, 'coordinator', subjects.submit, Submit.encode({ run }).finish());
    const name = await Promise.race([stored, watchHeartbeats(bus, process, 'coordinator', over.signal)]);
    return Outcome.decode(await bus.get(name));
  } finally {
    over.abort();
    bus.publish(subjects.close(run), new Uint8Array(0));
    await Promise.allSettled(Object.values(objects).map((nameOf) => bus.delete(nameOf(run))));
    await bus.close();
  }
}
