import { add, copyOf, dominantShare, fits, type Resources, subtract } from '@cloudtick/capacity';
import type { State } from '@cloudtick/kernel';
import { NodeRole, RequestKind } from '@cloudtick/protocol';
import type { SchedulerRules } from '@cloudtick/scenario';
import { Backlog } from '../books/backlog.ts';
import { Tenants } from '../books/tenants.ts';
import type { Cluster } from '../cluster.ts';
import type { SchedulingPolicy } from '../policy.ts';
import type { Node, Request } from '../records.ts';

/** An attempt looks at this many nodes, the next ones each time, and tries to clear the emptiest few. */
const NODES_SEEN = 256;
const NODES_TRIED = 8;

type Move = [task: Request, to: Node];

/** When the oldest task fits in the free room but on no one node, moves running tasks out of its way. */
export function withDefragmentation(
  policy: SchedulingPolicy,
  { every, maxMoves }: NonNullable<SchedulerRules['defragment']>,
  cluster: Cluster,
  state: State,
): SchedulingPolicy {
  const backlog = cluster.watch(new Backlog(state.part('backlog')));
  const tenants = new Tenants(cluster, state.part('tenants'));
  const memory = state.keep('memory', () => ({ nextMs: 0, firstNode: 0 }));
  const { totals, nodes } = cluster;

  function emptiestFor(request: Request): Node[] {
    if (memory.firstNode >= nodes.length) memory.firstNode = 0;
    const seen = nodes.slice(memory.firstNode, memory.firstNode + NODES_SEEN);
    memory.firstNode += NODES_SEEN;
    return seen
      .filter((node) => node.role === NodeRole.WORKER && fits(request, node.capacity) && cluster.allows(request, node))
      .sort((a, b) => dominantShare(request, a.free) - dominantShare(request, b.free))
      .slice(0, NODES_TRIED);
  }

  function pretend(change: typeof add, node: Node, amounts: Resources): void {
    change(node.free, amounts);
    cluster.reindex(node);
  }

  /** The moves that would make room on the node, the largest tasks first; none if that cannot be done. */
  function clearing(node: Node, request: Request): Move[] {
    const room = copyOf(node.free);
    const moves: Move[] = [];
    const tasks = tenants.on(node).map((tenancy) => tenancy.request);
    for (const task of tasks.sort((a, b) => dominantShare(b, node.capacity) - dominantShare(a, node.capacity))) {
      if (fits(request, room) || moves.length === maxMoves) break;
      const to = cluster.find(task, node);
      if (!to) continue;
      pretend(subtract, to, task);
      add(room, task);
      moves.push([task, to]);
    }
    for (const [task, to] of moves) pretend(add, to, task);
    return fits(request, room) ? moves : [];
  }

  function makesRoom(request: Request): boolean {
    if (request.kind !== RequestKind.TASK || !fits(request, totals.free)) return false;
    if (!cluster.permits(request) || cluster.find(request)) return false;
    for (const node of emptiestFor(request)) {
      const moves = clearing(node, request);
      for (const [task, to] of moves) cluster.move(task, to);
      if (moves.length > 0) return true;
    }
    return false;
  }

  return {
    enqueue(request) {
      backlog.add(request);
      policy.enqueue(request);
    },
    schedule(nowMs) {
      policy.schedule(nowMs);
      if (backlog.tasks.size === 0) return;
      if (nowMs < memory.nextMs) return cluster.wakeAt(memory.nextMs);
      memory.nextMs = nowMs + every;
      const [oldest] = backlog.tasks;
      if (!makesRoom(oldest)) return;
      policy.schedule(nowMs);
      cluster.wakeAt(memory.nextMs);
    },
    ended: (request) => policy.ended?.(request),
  };
}
