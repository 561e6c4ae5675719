import type { Part } from '@cloudtick/capacity';
import type { State } from '@cloudtick/kernel';
import type { Cluster } from '../cluster.ts';
import type { Node, Request } from '../records.ts';

/** How long the task is expected to take at this speed, rounded as the datacenter rounds. */
export function expectedMs({ estimateMs }: Request, speed: number): number {
  return Math.floor(estimateMs / speed + 0.5);
}

/** A task that spans nodes goes at the pace of the slowest. */
export function slowestOf(parts: Part<Node>[]): number {
  return parts.reduce((slowest, { node }) => Math.min(slowest, node.speed), Infinity);
}

/** By request: when each running task will end if it uses all of its estimate. Later watchers see it up to date. */
export function expectedEnds(cluster: Cluster, state: State): readonly number[] {
  const endMs = state.keep('endMs', (): number[] => []);
  cluster.watch({
    started(request, from) {
      const { id, node, parts } = request;
      const { nowMs } = cluster;
      const speed = parts ? slowestOf(parts) : (node as Node).speed;
      while (endMs.length <= id) endMs.push(0);
      endMs[id] = nowMs + (from ? Math.round(((endMs[id] - nowMs) * from.speed) / speed) : expectedMs(request, speed));
    },
  });
  return endMs;
}
