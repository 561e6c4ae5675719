import { add, fits, type Resources, SortedIds, subtract } from '@cloudtick/capacity';
import type { State } from '@cloudtick/kernel';
import { LIMITS } from '@cloudtick/scenario';
import type { Cluster } from '../cluster.ts';
import type { Watcher } from '../policy.ts';
import type { Node, Request } from '../records.ts';
import { Vacancy } from './vacancy.ts';

/** Above any time, so that one number orders by level and then by start. */
const LEVEL_SPAN = 100 * LIMITS.timeMs;

/**
 * Running tasks in the order of preemption: the lowest level first, and then the one that would lose the
 * least work. A task keeps the level that it started at, so one that has aged to the top is safe.
 */
export class Victims implements Watcher {
  private readonly order: SortedIds;
  private readonly keys: number[];

  constructor(
    private readonly cluster: Cluster,
    private readonly requests: readonly Request[],
    state: State,
    private readonly levelOf: (request: Request) => number,
  ) {
    this.order = new SortedIds(state);
    this.keys = state.keep('keys', (): number[] => []);
    cluster.watch(this);
  }

  /** Stops tasks below `level` so that `request` fits, and returns them. It stops none if that cannot be done. */
  makeRoom(request: Request, level: number, depth: number): Request[] {
    const vacancy = new Vacancy(this.cluster, request);
    const considered: Request[] = [];
    this.order.walk((id, key) => {
      if (-key < (level + 1) * LEVEL_SPAN || considered.length === depth) return true;
      considered.push(this.requests[id]);
      return vacancy.without(this.requests[id]);
    });
    const { room, node } = vacancy;
    if (!room) return [];
    const inTheWay = considered.filter((task) => (node ?? task.node) === task.node).reverse();
    const stopped = inTheWay.filter((task) => !canStay(task, request, room));
    for (const task of stopped) this.cluster.stop(task);
    return stopped;
  }

  started(request: Request, from?: Node): void {
    const { keys } = this;
    while (keys.length <= request.id) keys.push(0);
    if (!from) keys[request.id] = -(this.levelOf(request) * LEVEL_SPAN + this.cluster.nowMs);
    this.order.add(keys[request.id], request.id);
  }

  leaving({ id }: Request): void {
    this.order.delete(this.keys[id], id);
  }
}

/** Takes the task's share back out of `room` if the request fits without it. */
function canStay(task: Request, request: Request, room: Resources): boolean {
  subtract(room, task);
  if (fits(request, room)) return true;
  add(room, task);
  return false;
}
