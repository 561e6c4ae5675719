import { fits, SortedIds } from '@cloudtick/capacity';
import { expectedMs } from '../books/expected-ends.ts';
import type { Cluster } from '../cluster.ts';
import type { SchedulingContext, Watcher } from '../policy.ts';
import type { QosInputs } from '../qos/inputs.ts';
import { Offers } from '../qos/offers.ts';
import { distanceOf, satisfactionOf } from '../qos/scores.ts';
import type { NodeQueues } from '../queues/node-queues.ts';
import type { Node, Request } from '../records.ts';

/** Among equal nodes, an idle one is looked for in this many of the least loaded. */
const MOST_TRIED = 16;
const NO_GROUP = -1;

/** The open nodes that make one offer. */
export interface Peers {
  offer: readonly number[];
  byLoad: SortedIds;
  /** The group that they are of, or NO_GROUP while there are none. */
  group: number;
}

/** What each node offers, and how much work it has been given. */
export class Board implements Watcher {
  readonly weights: readonly number[];
  private readonly cluster: Cluster;
  private readonly offers: Offers;
  private readonly peers: Peers[];
  private readonly isOpen: boolean[] = [];
  private readonly book;

  constructor(
    { cluster, state, qos, shard }: SchedulingContext,
    private readonly lines: NodeQueues,
  ) {
    const { weights, offers } = qos as QosInputs;
    this.weights = weights;
    this.cluster = cluster;
    this.offers = cluster.watch(new Offers(offers[shard], state.part('offers')));
    this.peers = this.offers.rows.map((offer) => ({ offer, byLoad: new SortedIds(), group: NO_GROUP }));
    this.book = state.keep('board', () => ({
      nextPeers: 0,
      loadMs: [] as number[],
      /** By request. */
      charges: [] as ({ node: Node; ms: number } | undefined)[],
    }));
    cluster.watch(this);
  }

  satisfaction({ tags }: Request, { offer }: Peers): number {
    return satisfactionOf(tags.qos, offer, this.weights);
  }

  /** How long the node's unfinished tasks would take if they kept all of its cores busy. */
  loadMs({ id }: Node): number {
    return this.book.loadMs[id];
  }

  leastLoaded({ byLoad }: Peers): Node {
    return this.cluster.nodes[byLoad.first];
  }

  /** One of the peers where the task would start at once. */
  idle(request: Request, { byLoad }: Peers): Node | undefined {
    const { nodes } = this.cluster;
    let found: Node | undefined;
    let left = MOST_TRIED;
    byLoad.walk((id) => {
      if (this.lines.isFreeFor(request, nodes[id])) found = nodes[id];
      return found !== undefined || --left === 0;
    });
    return found;
  }

  /** Of two that are equally near, the less loaded. With `isIdle`, only those that have an idle node count. */
  nearest(request: Request, candidates: Peers[], isIdle = false): Peers | undefined {
    const { tags } = request;
    let best: Peers | undefined;
    let least = Infinity;
    for (const peers of candidates) {
      const distance = distanceOf(tags.qos, peers.offer, this.weights);
      if (distance > least || (isIdle && !this.idle(request, peers))) continue;
      if (best && distance === least && this.loadMs(this.leastLoaded(peers)) >= this.loadMs(this.leastLoaded(best)))
        continue;
      best = peers;
      least = distance;
    }
    return best;
  }

  candidatesFor(request: Request, most: number): Peers[] {
    const { peers, book, cluster } = this;
    const found: Peers[] = [];
    let at = book.nextPeers;
    let group = NO_GROUP;
    let groupSuits = false;
    for (let left = peers.length; left > 0 && found.length < most; left--) {
      const each = peers[at];
      at = at + 1 === peers.length ? 0 : at + 1;
      if (each.group === NO_GROUP) continue;
      if (each.group !== group) {
        const node = this.leastLoaded(each);
        group = each.group;
        groupSuits = fits(request, node.capacity) && cluster.allows(request, node);
      }
      if (groupSuits) found.push(each);
    }
    book.nextPeers = at;
    return found;
  }

  charge(request: Request, node: Node): void {
    const { charges } = this.book;
    const ms = Math.ceil((expectedMs(request, node.speed) * request.cpuMillis) / (node.capacity.cpuMillis || 1));
    while (charges.length <= request.id) charges.push(undefined);
    charges[request.id] = { node, ms };
    this.addLoad(node, ms);
  }

  leaving({ id }: Request): void {
    const charge = this.book.charges[id];
    if (!charge) return;
    this.book.charges[id] = undefined;
    this.addLoad(charge.node, -charge.ms);
  }

  open(node: Node): void {
    this.book.loadMs[node.id] ??= 0;
    this.isOpen[node.id] = true;
    const peers = this.peersOf(node);
    peers.byLoad.add(this.loadMs(node), node.id);
    peers.group = node.group;
  }

  close(node: Node): void {
    this.isOpen[node.id] = false;
    const peers = this.peersOf(node);
    peers.byLoad.delete(this.loadMs(node), node.id);
    if (peers.byLoad.isEmpty) peers.group = NO_GROUP;
  }

  private addLoad(node: Node, ms: number): void {
    const beforeMs = this.loadMs(node);
    this.book.loadMs[node.id] += ms;
    if (this.isOpen[node.id]) this.peersOf(node).byLoad.move(node.id, beforeMs, beforeMs + ms);
  }

  private peersOf(node: Node): Peers {
    return this.peers[this.offers.rowOf(node)];
  }
}
