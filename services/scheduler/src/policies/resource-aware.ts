import type { Part, Resources } from '@cloudtick/capacity';
import { Queue } from '@cloudtick/kernel';
import { duration } from '@cloudtick/scenario';
import * as z from 'zod';
import { Misfits } from '../books/misfits.ts';
import type { Totals } from '../books/totals.ts';
import { defineScheduler } from '../policy.ts';
import type { Node, Request } from '../records.ts';

export const resourceAware = defineScheduler({
  name: 'resource-aware',
  description: 'Of the oldest tasks that fit, the one whose needs best match what is free goes next.',
  params: z.strictObject({
    depth: z.int().min(1).default(50).describe('How many of the oldest tasks are considered.'),
    patience: duration
      .prefault('10m')
      .describe('A task that has been the oldest for this long holds up the rest until it fits.'),
  }),
  create({ depth, patience }, { cluster, state }) {
    const queue = new Queue<Request>(state.part('queue'));
    const oldest = state.keep('oldest', () => ({ sinceMs: 0 }));
    const { totals } = cluster;

    /** Starts the best match among the first `considered` tasks. False if none of them fits. */
    function startBest(considered: number, misfits: Misfits): boolean {
      const weights = abundance(totals);
      let best = -1;
      let bestScore = -1;
      let bestRoom: Node | Part<Node>[] | undefined;
      for (let place = 0; place < considered; place++) {
        const request = queue.at(place);
        const score = alignment(request, weights);
        if (score <= bestScore || misfits.rulesOut(request) || !cluster.permits(request)) continue;
        const room = cluster.find(request) ?? cluster.gather(request);
        if (room) [best, bestScore, bestRoom] = [place, score, room];
        else misfits.add(request);
      }
      if (!bestRoom) return false;
      if (Array.isArray(bestRoom)) cluster.startParts(queue.at(best), bestRoom);
      else cluster.start(queue.at(best), bestRoom);
      queue.removeAt(best);
      if (best === 0) oldest.sinceMs = cluster.nowMs;
      return true;
    }

    return {
      enqueue(request) {
        if (queue.size === 0) oldest.sinceMs = cluster.nowMs;
        queue.push(request);
      },
      schedule(nowMs) {
        const misfits = new Misfits(cluster.pools !== undefined);
        const considered = () => (nowMs - oldest.sinceMs >= patience ? 1 : Math.min(depth, queue.size));
        while (queue.size > 0 && startBest(considered(), misfits));
      },
    };
  },
});

/** What a unit of each resource scores: its share of the cluster, times the share of that resource which is free. */
function abundance({ free, capacity }: Totals): number[] {
  const weight = (spare: number, all: number) => (all === 0 ? 0 : spare / (all * all));
  return [
    weight(free.cpuMillis, capacity.cpuMillis),
    weight(free.memoryMib, capacity.memoryMib),
    weight(free.gpuMillis, capacity.gpuMillis),
    weight(free.diskMib, capacity.diskMib),
  ];
}

function alignment({ cpuMillis, memoryMib, gpuMillis, diskMib }: Resources, weights: number[]): number {
  return cpuMillis * weights[0] + memoryMib * weights[1] + gpuMillis * weights[2] + diskMib * weights[3];
}
