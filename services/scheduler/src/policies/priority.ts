import { duration } from '@cloudtick/scenario';
import * as z from 'zod';
import { Victims } from '../books/victims.ts';
import { defineScheduler } from '../policy.ts';
import { RankedQueue } from '../queues/ranked-queue.ts';
import type { Request } from '../records.ts';

const LEVELS = 5;

export const priority = defineScheduler({
  name: 'priority',
  description: 'Five levels, with 1 the highest. Waiting raises a task, and within a level the oldest goes first.',
  params: z.strictObject({
    aging: duration.prefault('5m').describe('A task rises one level each time it has waited this long. 0 for never.'),
    preempt: z.boolean().default(false).describe('Whether a task may stop tasks of a lower priority to make room.'),
    depth: z.int().min(1).default(1000).describe('How many running tasks are considered for one preemption.'),
  }),
  create({ aging, preempt, depth }, { cluster, requests, state }) {
    // Tasks of one priority age alike, so only the oldest of each can be next, and no queue is ever rebuilt.
    const queues = Array.from({ length: LEVELS }, (_, level) => new RankedQueue(state.part(level)));
    const readyMs = state.keep('readyMs', (): number[] => []);
    const ownLevel = ({ tags }: Request) => Math.max(1, Math.min(LEVELS, tags.priority));
    const raises = (sinceMs: number) => (aging === 0 ? 0 : Math.floor((cluster.nowMs - sinceMs) / aging));
    const levelOf = (request: Request) => Math.max(1, ownLevel(request) - raises(readyMs[request.id]));
    const wait = (request: Request) => queues[ownLevel(request) - 1].push(request, readyMs[request.id]);
    const victims = preempt ? new Victims(cluster, requests, state.part('victims'), levelOf) : undefined;

    /** The queue whose first task goes next, among those of priority `lowest` or higher. */
    function nextQueue(lowest: number): RankedQueue | undefined {
      let best: RankedQueue | undefined;
      let bestLevel = Infinity;
      for (let own = 1; own <= lowest; own++) {
        const queue = queues[own - 1];
        if (queue.size === 0) continue;
        const level = Math.max(1, own - raises(queue.firstRank));
        if (level > bestLevel || (level === bestLevel && best && queue.firstRank >= best.firstRank)) continue;
        best = queue;
        bestLevel = level;
      }
      return best;
    }

    function startsByForce(request: Request): boolean {
      const stopped = victims?.makeRoom(request, ownLevel(request), depth) ?? [];
      for (const victim of stopped) wait(victim);
      return stopped.length > 0 && cluster.tryStart(request);
    }

    function wakeAtNextRaise(): void {
      for (let own = 2; own <= LEVELS; own++) {
        const { size, firstRank: sinceMs } = queues[own - 1];
        if (size > 0 && own - raises(sinceMs) > 1) cluster.wakeAt(sinceMs + (raises(sinceMs) + 1) * aging);
      }
    }

    return {
      enqueue(request) {
        while (readyMs.length <= request.id) readyMs.push(0);
        readyMs[request.id] = cluster.nowMs;
        wait(request);
      },
      schedule() {
        let lowest = LEVELS;
        for (let queue = nextQueue(lowest); queue; queue = nextQueue(lowest)) {
          const request = queue.first;
          const reservation = cluster.reservations?.blocking(request);
          // A task that only a reservation holds back lets pass those for whom the room is kept, and no others.
          if (reservation) lowest = Math.min(reservation.priority, ownLevel(request) - 1);
          else if (cluster.tryStart(request) || startsByForce(request)) queue.shift();
          else break;
        }
        if (aging > 0) wakeAtNextRaise();
      },
    };
  },
});
