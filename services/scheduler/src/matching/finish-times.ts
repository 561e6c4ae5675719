import { add, copyOf, FitIndex, fits, type Resources, resources, SortedIds, subtract } from '@cloudtick/capacity';
import { NEVER } from '@cloudtick/kernel';
import { expectedMs } from '../books/expected-ends.ts';
import { insertByEnd, type Tenancy, type Tenants } from '../books/tenants.ts';
import type { Cluster } from '../cluster.ts';
import type { Watcher } from '../policy.ts';
import type { NodeQueues } from '../queues/node-queues.ts';
import type { Node, Request } from '../records.ts';

/** A node takes no more bookings than this, because its outlook is worked out anew at each change. */
const LONGEST_LINE = 64;

/** Nodes that are alike but for their load. */
interface Kind {
  speed: number;
  capacity: Resources;
  group: number;
  /** Those with no line. */
  unbooked: FitIndex<Node>;
  /** By the soonest that they could take a task which they cannot take now. */
  busy: SortedIds;
}

/** A node at the moment when the last task in its line starts. */
interface Outlook {
  atMs: number;
  free: Resources;
  /** Those from `next` on are still running then. */
  tenancies: readonly Tenancy[];
  next: number;
}

interface Entry {
  node: Node;
  kind: Kind;
  isStale: boolean;
  /** Present while the node is in its kind's `busy`, under `key`. */
  outlook: Outlook | undefined;
  key: number;
}

/** Says where a task would finish first, by the estimates. It only mirrors the nodes and their lines. */
export class FinishTimes implements Watcher {
  /** The fastest first. */
  private readonly kinds: Kind[] = [];
  private readonly kindByName = new Map<string, Kind>();
  private readonly entries: (Entry | undefined)[] = [];
  private readonly stale: Entry[] = [];
  private readonly room = resources();

  constructor(
    private readonly cluster: Cluster,
    private readonly tenants: Tenants,
    private readonly lines: NodeQueues,
    private readonly candidates: number,
  ) {
    cluster.watch(this);
  }

  /** The fastest node where the task could start now. */
  fastestFree(request: Request): Node | undefined {
    let best: Node | undefined;
    for (const kind of this.kinds) {
      if (best && kind.speed < best.speed) break;
      const node = this.suits(kind, request) ? kind.unbooked.find(request) : undefined;
      if (node && (!best || node.id < best.id)) best = node;
    }
    return best;
  }

  /** The node where it would finish first: `free`, or one that is worth waiting for. */
  soonest(request: Request, free?: Node): Node | undefined {
    const { nowMs } = this.cluster;
    let best = free;
    let bestMs = free ? nowMs + expectedMs(request, free.speed) : NEVER;
    for (const kind of this.kinds) {
      const runMs = expectedMs(request, kind.speed);
      if (nowMs + runMs >= bestMs) break;
      if (!this.suits(kind, request)) continue;
      this.refresh();
      let left = this.candidates;
      kind.busy.walk((id, earliestMs) => {
        if (earliestMs + runMs >= bestMs) return true;
        const { node, outlook } = this.entries[id] as Entry;
        const finishMs = Math.max(nowMs, this.startMs(request, outlook as Outlook)) + runMs;
        if (finishMs < bestMs) [best, bestMs] = [node, finishMs];
        return --left === 0;
      });
    }
    return best;
  }

  open(node: Node): void {
    const kind = this.kindOf(node);
    this.entries[node.id] = { node, kind, isStale: false, outlook: undefined, key: 0 };
    this.lineChanged(node);
  }

  update(node: Node): void {
    const entry = this.entries[node.id] as Entry;
    if (this.lines.lineAt(node).size === 0) entry.kind.unbooked.update(node);
    this.markStale(entry);
  }

  lineChanged(node: Node): void {
    const entry = this.entries[node.id] as Entry;
    if (this.lines.lineAt(node).size === 0) entry.kind.unbooked.open(node);
    else entry.kind.unbooked.close(node);
    this.markStale(entry);
  }

  close(node: Node): void {
    const entry = this.entries[node.id] as Entry;
    entry.kind.unbooked.close(node);
    if (entry.outlook) entry.kind.busy.delete(entry.key, node.id);
    if (entry.isStale) this.stale.splice(this.stale.lastIndexOf(entry), 1);
    this.entries[node.id] = undefined;
  }

  private suits({ capacity, group }: Kind, request: Request): boolean {
    return fits(request, capacity) && (this.cluster.pools?.allows(request, group) ?? true);
  }

  private markStale(entry: Entry): void {
    if (!entry.isStale) this.stale.push(entry);
    entry.isStale = true;
  }

  private refresh(): void {
    for (let entry = this.stale.pop(); entry; entry = this.stale.pop()) {
      const { node, kind } = entry;
      const booked = this.lines.lineAt(node).size;
      entry.isStale = false;
      if (entry.outlook) kind.busy.delete(entry.key, node.id);
      entry.outlook = booked < LONGEST_LINE ? this.outlookOf(node) : undefined;
      if (!entry.outlook) continue;
      const { atMs, free, tenancies, next } = entry.outlook;
      entry.key = booked > 0 && free.cpuMillis > 0 ? atMs : (tenancies[next]?.endMs ?? NEVER);
      kind.busy.add(entry.key, node.id);
    }
  }

  /** Plays the node's line forward. */
  private outlookOf(node: Node): Outlook | undefined {
    const line = this.lines.lineAt(node);
    if (line.size === 0) return { atMs: 0, free: node.free, tenancies: this.tenants.on(node), next: 0 };
    const tenancies = this.tenants.on(node).slice();
    const free = copyOf(node.free);
    let atMs = 0;
    let next = 0;
    for (let place = 0; place < line.size; place++) {
      const request = line.at(place);
      for (; !fits(request, free); next++) {
        if (next === tenancies.length) return undefined;
        add(free, tenancies[next].amounts);
        atMs = tenancies[next].endMs;
      }
      subtract(free, request);
      insertByEnd(tenancies, { request, amounts: request, endMs: atMs + expectedMs(request, node.speed) }, next);
    }
    return { atMs, free, tenancies, next };
  }

  private startMs(request: Request, { atMs, free, tenancies, next }: Outlook): number {
    const { room } = this;
    subtract(room, room);
    add(room, free);
    if (fits(request, room)) return atMs;
    for (let at = next; at < tenancies.length; at++) {
      add(room, tenancies[at].amounts);
      if (fits(request, room)) return tenancies[at].endMs;
    }
    return NEVER;
  }

  private kindOf({ speed, capacity, group }: Node): Kind {
    const name = `${group} ${speed}`;
    let kind = this.kindByName.get(name);
    if (!kind) {
      kind = { speed, capacity: copyOf(capacity), group, unbooked: new FitIndex(), busy: new SortedIds() };
      this.kindByName.set(name, kind);
      this.kinds.push(kind);
      this.kinds.sort((a, b) => b.speed - a.speed || a.group - b.group);
    }
    return kind;
  }
}
