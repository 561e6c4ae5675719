import { RequestKind } from '@cloudtick/protocol';
import * as z from 'zod';
import { Tenants } from '../books/tenants.ts';
import type { SchedulingContext, SchedulingPolicy } from '../policy.ts';
import { NodeQueues } from '../queues/node-queues.ts';
import { RankedQueue } from '../queues/ranked-queue.ts';
import type { Node, Request } from '../records.ts';
import { FinishTimes } from './finish-times.ts';

export const earliestFinishParams = z.strictObject({
  lookahead: z
    .int()
    .min(0)
    .default(8)
    .describe('How many tasks that fit nowhere may each book a node, so that later tasks can use the room left.'),
  candidates: z
    .int()
    .min(1)
    .default(16)
    .describe('How many busy nodes of each kind are examined for a task: those that have a task ending soonest.'),
});

/**
 * List scheduling: tasks by rising rank, each to the node where it is expected to finish first. A task
 * is bound only when the choice matters to another, so that later arrivals can still go before it.
 */
export function earliestFinish(
  { lookahead, candidates }: z.output<typeof earliestFinishParams>,
  { cluster, state }: SchedulingContext,
  rankOf: (request: Request) => number,
): SchedulingPolicy {
  const queue = new RankedQueue(state.part('queue'));
  const enqueue = (request: Request) => queue.push(request, rankOf(request));
  const tenants = new Tenants(cluster, state.part('tenants'));
  const lines = new NodeQueues(cluster, state.part('lines'), tenants, {
    changed: (node) => times.lineChanged(node),
    returned: enqueue,
  });
  const times: FinishTimes = new FinishTimes(cluster, tenants, lines, candidates);
  const { totals } = cluster;

  function nodeToBook(request: Request): Node | undefined {
    if (lines.size >= lookahead || totals.free.cpuMillis === 0) return undefined;
    const node = times.soonest(request);
    const leavesRoom = node && lines.lineAt(node).size === 0 && totals.free.cpuMillis > node.free.cpuMillis;
    return leavesRoom ? node : undefined;
  }

  function place(request: Request): boolean {
    if (!cluster.permits(request)) return false;
    const free = times.fastestFree(request);
    if (!free && request.kind === RequestKind.SPANNING_TASK) return cluster.tryStart(request);
    const node = free ? times.soonest(request, free) : nodeToBook(request);
    if (node) lines.bind(request, node);
    return node !== undefined;
  }

  return {
    enqueue,
    schedule() {
      lines.dispatch();
      while (queue.size > 0 && place(queue.first)) queue.shift();
    },
  };
}
