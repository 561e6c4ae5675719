import { partsOf, type Resources } from '@cloudtick/capacity';
import type { State } from '@cloudtick/kernel';
import type { Cluster } from '../cluster.ts';
import type { Watcher } from '../policy.ts';
import type { Node, Request } from '../records.ts';
import { expectedEnds } from './expected-ends.ts';

/** A task's hold on one node. */
export interface Tenancy {
  request: Request;
  amounts: Resources;
  endMs: number;
}

/** The tasks that run on each node, by their expected ends. */
export class Tenants implements Watcher {
  private readonly byNode: Tenancy[][];
  private readonly endMs: readonly number[];

  constructor(cluster: Cluster, state: State) {
    this.byNode = state.keep('byNode', (): Tenancy[][] => []);
    this.endMs = expectedEnds(cluster, state);
    cluster.watch(this);
  }

  on({ id }: Node): readonly Tenancy[] {
    return this.byNode[id];
  }

  open({ id }: Node): void {
    while (this.byNode.length <= id) this.byNode.push([]);
  }

  started(request: Request): void {
    const endMs = this.endMs[request.id];
    for (const { node, amounts } of partsOf(request)) insertByEnd(this.byNode[node.id], { request, amounts, endMs });
  }

  leaving(request: Request): void {
    for (const { node } of partsOf(request)) {
      const tenancies = this.byNode[node.id];
      let at = 0;
      while (tenancies[at].request !== request) at++;
      for (; at + 1 < tenancies.length; at++) tenancies[at] = tenancies[at + 1];
      tenancies.pop();
    }
  }
}

/** Keeps `tenancies` in order from place `from` on. */
export function insertByEnd(tenancies: Tenancy[], tenancy: Tenancy, from = 0): void {
  let at = tenancies.length;
  for (; at > from && tenancies[at - 1].endMs > tenancy.endMs; at--) tenancies[at] = tenancies[at - 1];
  tenancies[at] = tenancy;
}
