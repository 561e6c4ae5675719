import { fits, type Resources, resources, SortedIds, subtract } from '@cloudtick/capacity';
import { NEVER, Queue } from '@cloudtick/kernel';
import * as z from 'zod';
import { expectedEnds, expectedMs, slowestOf } from '../books/expected-ends.ts';
import { Misfits } from '../books/misfits.ts';
import { Vacancy } from '../books/vacancy.ts';
import { defineScheduler } from '../policy.ts';
import type { Node, Request } from '../records.ts';

/** What is promised to the first task in the queue. */
interface Reservation {
  /** The shadow time: when it can start at the latest. */
  atMs: number;
  /** Where, unless it spans nodes. */
  node: Node | undefined;
  /** What it will leave free there. */
  extra: Resources;
}

export const easy = defineScheduler({
  name: 'easy',
  description: 'EASY backfilling: in order of arrival, but a task may jump ahead if that does not delay the first.',
  params: z.strictObject({
    depth: z.int().min(0).default(500).describe('How many tasks behind the first are considered for backfilling.'),
  }),
  create({ depth }, { cluster, requests, state }) {
    const queue = new Queue<Request>(state.part('queue'));
    const endMs = expectedEnds(cluster, state);
    const running = new SortedIds(state.part('running'));
    const memory = state.keep('memory', () => ({
      reservation: undefined as Reservation | undefined,
      /** The tasks before this place were tried, and no room has come free since. */
      untried: 1,
    }));
    const reconsider = () => {
      memory.reservation = undefined;
      memory.untried = 1;
    };
    let isRestoring = true;
    cluster.watch({
      open: () => isRestoring || reconsider(),
      close: reconsider,
      started({ id }, from) {
        running.add(endMs[id], id);
        if (from) reconsider();
      },
      leaving({ id, node }) {
        running.delete(endMs[id], id);
        memory.untried = 1;
        const { reservation } = memory;
        const freesEarly = cluster.nowMs < endMs[id] && (reservation?.node ?? node) === node;
        // Where nothing could be promised, replicas may since have left the room that they held.
        if (freesEarly || reservation?.atMs === NEVER) reconsider();
      },
    });
    isRestoring = false;

    function reserveFor(first: Request): Reservation {
      const vacancy = new Vacancy(cluster, first);
      let atMs = NEVER;
      running.walk((id, endsAtMs) => {
        if (endsAtMs > atMs) return true;
        if (vacancy.without(requests[id])) atMs = endsAtMs;
        return false;
      });
      const { node, room: extra = resources() } = vacancy;
      subtract(extra, first);
      return { atMs, node, extra };
    }

    /** Whether the task can run at this speed where the first is to run. If so, it is charged to the reservation. */
    function leavesRoom(request: Request, speed: number, { atMs, extra }: Reservation): boolean {
      if (cluster.nowMs + expectedMs(request, speed) <= atMs) return true;
      if (!fits(request, extra)) return false;
      subtract(extra, request);
      return true;
    }

    function tryBackfill(request: Request, misfits: Misfits): boolean {
      let node = cluster.find(request);
      const parts = node ? undefined : cluster.gather(request);
      if (!node && !parts) {
        misfits.add(request);
        return false;
      }
      memory.reservation ??= reserveFor(queue.first);
      const { reservation } = memory;
      if (parts) {
        if (!leavesRoom(request, slowestOf(parts), reservation)) return false;
        cluster.startParts(request, parts);
        return true;
      }
      if (node && (reservation.node ?? node) === node && !leavesRoom(request, node.speed, reservation)) {
        node = reservation.node && cluster.find(request, node);
      }
      if (node) cluster.start(request, node);
      return node !== undefined;
    }

    return {
      enqueue: (request) => queue.push(request),
      schedule(nowMs) {
        for (; queue.size > 0 && cluster.tryStart(queue.first); reconsider()) queue.shift();
        if (queue.size < 2) return;
        if (memory.reservation && memory.reservation.atMs <= nowMs) reconsider();
        const misfits = new Misfits(cluster.pools !== undefined);
        let place = memory.untried;
        while (place < queue.size && place <= depth) {
          const request = queue.at(place);
          if (!misfits.rulesOut(request) && cluster.permits(request) && tryBackfill(request, misfits)) {
            queue.removeAt(place);
          } else place++;
        }
        memory.untried = place;
      },
    };
  },
});
