import * as z from 'zod';
import { Tenants } from '../books/tenants.ts';
import type { SchedulingContext, SchedulingPolicy } from '../policy.ts';
import { needOf } from '../qos/scores.ts';
import { NodeQueues } from '../queues/node-queues.ts';
import { RankedQueue } from '../queues/ranked-queue.ts';
import type { Node, Request } from '../records.ts';
import { Board, type Peers } from './board.ts';

export const qosParams = z.strictObject({
  candidates: z
    .int()
    .min(1)
    .default(100)
    .describe('How many distinct offers are scored for a task. With more than that, tasks get them in turn.'),
});

/** Picks the node for a task from the peers that could hold it, of which there is at least one. */
export type Choice = (request: Request, candidates: Peers[], board: Board) => Node;

/** Takes each batch of tasks by falling need, and binds each to the node that `choose` picks. */
export function qosMatching(
  { candidates }: z.output<typeof qosParams>,
  context: SchedulingContext,
  choose: Choice,
): SchedulingPolicy {
  const { cluster, state } = context;
  const batch = new RankedQueue(state.part('batch'));
  const enqueue = (request: Request) => batch.push(request, -needOf(request.tags.qos, board.weights));
  const lines = new NodeQueues(cluster, state.part('lines'), new Tenants(cluster, state.part('tenants')), {
    returned(request) {
      board.leaving(request);
      enqueue(request);
    },
  });
  const board: Board = new Board(context, lines);
  return {
    enqueue,
    schedule() {
      lines.dispatch();
      while (batch.size > 0) {
        const request = batch.shift();
        const peers = board.candidatesFor(request, candidates);
        const node = peers.length > 0 ? choose(request, peers, board) : undefined;
        if (node) board.charge(request, node);
        lines.bind(request, node);
      }
    },
  };
}
