import { addressOf, type Outcome } from '@cloudtick/protocol';
import type { Stage } from '@cloudtick/transport';
import { type AtRest, Conductor } from './conductor.ts';
import { Feed, type TaskBatches } from './feed.ts';

/** Runs the coordinator on `stage` to its end. `workloads` has one entry per datacenter, or none without jobs. */
export async function conduct(stage: Stage, workloads: readonly TaskBatches[], atRest?: AtRest): Promise<Outcome> {
  for (const [shard, batches] of workloads.entries()) {
    const address = addressOf('feed', shard);
    stage.attach(address, new Feed(batches, stage.channel(address, addressOf('datacenter', shard))));
  }
  const finished = new Promise<Outcome>((resolve) => {
    const conductor = new Conductor(stage.channel('conductor', 'coordinator'), atRest, resolve);
    stage.attach('conductor', conductor);
    conductor.step();
  });
  return Promise.race([finished, stage.failure]);
}
