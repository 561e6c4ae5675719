import { addressOf, type Outcome } from '@cloudtick/protocol';
import type { Stage } from '@cloudtick/transport';
import { type AtRest, Conductor } from './conductor.ts';
import { Feed, type TaskBatches } from './feed.ts';

/** Seats the feed of a datacenter that is on this stage. */
export function attachFeed(stage: Stage, shard: number, batches: TaskBatches): Feed {
  const address = addressOf('feed', shard);
  const feed = new Feed(batches, stage.channel(address, addressOf('datacenter', shard)));
  stage.attach(address, feed);
  return feed;
}

/** Runs the coordinator on `stage` to its end. `workloads` has the jobs of each datacenter, if they are on it too. */
export async function conduct(stage: Stage, workloads: readonly TaskBatches[], atRest?: AtRest): Promise<Outcome> {
  const feeds = workloads.map((batches, shard) => attachFeed(stage, shard, batches));
  const finished = new Promise<Outcome>((resolve) => {
    const conductor = new Conductor(stage.channel('conductor', 'coordinator'), atRest, resolve);
    stage.attach('conductor', conductor);
    conductor.step();
  });
  const outcome = await Promise.race([finished, stage.failure]);
  for (const feed of feeds) await feed.drain();
  return outcome;
}
