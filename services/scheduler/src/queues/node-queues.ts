import { fits } from '@cloudtick/capacity';
import { Queue, type State } from '@cloudtick/kernel';
import type { Tenants } from '../books/tenants.ts';
import type { Cluster } from '../cluster.ts';
import type { Watcher } from '../policy.ts';
import type { Node, Request } from '../records.ts';

export interface LineListener {
  /** The node's line has grown or shrunk. */
  changed?(node: Node): void;
  /** The task's node has closed, so it must be bound anew. */
  returned(request: Request): void;
}

/** A first-in, first-out line at each node, for policies that bind a task to a node before that has room. */
export class NodeQueues implements Watcher {
  private readonly lines: Queue<Request>[] = [];
  /** Tasks that no one node can take as things are. They start wherever room turns up. */
  private readonly unbound: Queue<Request>;
  private readonly book;

  constructor(
    private readonly cluster: Cluster,
    private readonly state: State,
    private readonly tenants: Tenants,
    private readonly listener: LineListener,
  ) {
    this.unbound = new Queue(state.part('unbound'));
    this.book = state.keep('book', () => ({
      size: 0,
      /** Nodes with a line whose free room has changed. */
      due: new Set<Node>(),
      /** Nodes whose next task has room, but is held back by a reservation. */
      held: new Set<Node>(),
    }));
    cluster.watch(this);
  }

  /** How many tasks wait at nodes. */
  get size(): number {
    return this.book.size;
  }

  lineAt({ id }: Node): Pick<Queue<Request>, 'size' | 'at'> {
    return this.lines[id];
  }

  /** Whether the task would start at once if it were bound to the node. */
  isFreeFor(request: Request, node: Node): boolean {
    return this.lines[node.id].size === 0 && fits(request, node.free);
  }

  bind(request: Request, node: Node | undefined): void {
    if (node === undefined) {
      if (this.unbound.size > 0 || !this.cluster.tryStart(request)) this.unbound.push(request);
    } else if (this.isFreeFor(request, node) && this.cluster.permits(request)) this.cluster.start(request, node);
    else {
      this.lines[node.id].push(request);
      this.book.size++;
      this.listener.changed?.(node);
      if (this.lines[node.id].size === 1) this.serve(node);
    }
  }

  /** Starts the tasks whose turn has come. */
  dispatch(): void {
    const { unbound, cluster } = this;
    const { due, held } = this.book;
    while (unbound.size > 0 && cluster.tryStart(unbound.first)) unbound.shift();
    for (const node of held) {
      if (!this.serve(node)) break;
      held.delete(node);
    }
    for (const node of due) {
      this.serve(node);
      due.delete(node);
    }
  }

  open({ id }: Node): void {
    while (this.lines.length <= id) this.lines.push(new Queue(this.state.part(this.lines.length)));
  }

  update(node: Node): void {
    if (this.lines[node.id].size > 0) this.book.due.add(node);
  }

  close(node: Node): void {
    this.book.due.delete(node);
    this.book.held.delete(node);
    while (this.lines[node.id].size > 0) this.listener.returned(this.takeFrom(node));
  }

  /** False if a reservation stopped it. */
  private serve(node: Node): boolean {
    const { cluster } = this;
    const line = this.lines[node.id];
    while (line.size > 0) {
      if (!fits(line.first, node.free)) {
        if (this.tenants.on(node).length > 0) break;
        // Replicas hold the room, and they may never leave.
        this.bind(this.takeFrom(node), undefined);
      } else if (cluster.permits(line.first)) cluster.start(this.takeFrom(node), node);
      else {
        this.book.held.add(node);
        return false;
      }
    }
    return true;
  }

  private takeFrom(node: Node): Request {
    const request = this.lines[node.id].shift();
    this.book.size--;
    this.listener.changed?.(node);
    return request;
  }
}
