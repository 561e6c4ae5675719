import { CPU, fits, type Ledger, NOWHERE } from '@cloudtick/capacity';
import { NEVER, reserve, type State } from '@cloudtick/kernel';
import { Action, type Decisions, NodeRole, type Nodes, RequestKind } from '@cloudtick/protocol';
import type { Placement } from './policy.ts';
import type { RequestBook } from './request-book.ts';

/** The scheduler's picture of the nodes, and the actions that a policy can take on them. */
export class Cluster {
  /** The actions taken since `begin`. */
  readonly decisions: Decisions = {
    count: 0,
    action: new Int32Array(64),
    request: new Int32Array(64),
    node: new Int32Array(64),
    cpuMillis: undefined,
    wakeMs: NEVER,
  };
  private readonly nodes;

  constructor(
    state: State,
    readonly ledger: Ledger,
    private readonly requests: RequestBook,
    private readonly workers: Placement,
    private readonly hypervisors: Placement,
  ) {
    this.nodes = state.keep('nodes', () => ({
      count: 0,
      role: new Uint8Array(0),
      group: new Int32Array(0),
      speed: new Float64Array(0),
    }));
    for (let node = 0; node < this.nodes.count; node++) this.reindex(node);
  }

  /** Nodes are numbered from 0 to below this. */
  get nodeCount(): number {
    return this.nodes.count;
  }

  /** Whether tasks can start on the node. */
  isWorker(node: number): boolean {
    return this.nodes.role[node] === NodeRole.WORKER;
  }

  speed(node: number): number {
    return this.nodes.speed[node];
  }

  group(node: number): number {
    return this.nodes.group[node];
  }

  /** Starts the request where the placement chooses. False if there is no room. */
  tryStart(request: number): boolean {
    const kind = this.requests.kind(request);
    const node = (kind === RequestKind.VM ? this.hypervisors : this.workers).find(request);
    if (node === NOWHERE) return kind === RequestKind.SPANNING_TASK && this.trySpanning(request);
    this.start(request, node);
    return true;
  }

  /** Starts the request on a node that has room for it. */
  start(request: number, node: number): void {
    this.take(request, node);
    this.decide(Action.START, request, node);
  }

  /** Preempts a running task. It loses its progress, and is again the policy's to start. */
  stop(request: number): void {
    this.release(request);
    this.decide(Action.STOP, request, NOWHERE);
  }

  /** Moves a running request to a node that has room for it. It keeps its progress. */
  move(request: number, node: number): void {
    this.release(request);
    this.take(request, node);
    this.decide(Action.MOVE, request, node);
  }

  /** Turns a waiting task away for good. */
  reject(request: number): void {
    this.decide(Action.REJECT, request, NOWHERE);
  }

  /** Asks to be called at `timeMs` even if nothing changes. It holds until the next call. */
  wakeAt(timeMs: number): void {
    this.decisions.wakeMs = Math.min(this.decisions.wakeMs, timeMs);
  }

  /** @internal */
  begin(): void {
    this.decisions.count = 0;
    this.decisions.wakeMs = NEVER;
  }

  /** @internal */
  setNodes(changed: Nodes): void {
    const { nodes } = this;
    for (let row = 0; row < changed.count; row++) {
      const node = changed.id[row];
      nodes.count = Math.max(nodes.count, node + 1);
      if (node >= nodes.role.length) reserve(nodes, node + 1);
      this.placementOf(node)?.close(node);
      nodes.role[node] = changed.role[row];
      nodes.group[node] = changed.group[row];
      nodes.speed[node] = changed.speed[row];
      this.ledger.setNode(node, changed, row);
      this.reindex(node);
    }
  }

  /** @internal */
  release(request: number): void {
    const node = this.ledger.nodeOf(request);
    const parts = this.ledger.partsOf(request);
    this.ledger.release(request);
    if (parts) for (const part of parts) this.reindex(part.node);
    else this.reindex(node);
  }

  /** Gathers the request's cores from the lowest-numbered nodes that have any to spare. */
  private trySpanning(request: number): boolean {
    const { ledger } = this;
    const parts: [node: number, cpuMillis: number][] = [];
    let missing = ledger.need(request, CPU);
    for (let node = 0; node < this.nodeCount && missing > 0; node++) {
      const cpuMillis = Math.min(missing, ledger.free(node, CPU));
      if (cpuMillis === 0 || !this.isWorker(node)) continue;
      if (!fits(ledger.partOf(request, cpuMillis), 0, ledger.books.free, node)) continue;
      parts.push([node, cpuMillis]);
      missing -= cpuMillis;
    }
    if (missing > 0) return false;
    const { decisions } = this;
    for (const [node, cpuMillis] of parts) {
      ledger.takePart(request, node, cpuMillis);
      this.reindex(node);
      this.decide(Action.START_PART, request, node);
      decisions.cpuMillis ??= new Int32Array(decisions.node.length);
      decisions.cpuMillis[decisions.count - 1] = cpuMillis;
    }
    return true;
  }

  private take(request: number, node: number): void {
    if (!this.ledger.take(request, node)) throw new Error(`Request ${request} does not fit on node ${node}.`);
    this.reindex(node);
  }

  private reindex(node: number): void {
    this.placementOf(node)?.update(node);
  }

  private placementOf(node: number): Placement | undefined {
    const role = this.nodes.role[node];
    if (role === NodeRole.WORKER) return this.workers;
    return role === NodeRole.HYPERVISOR ? this.hypervisors : undefined;
  }

  private decide(action: Action, request: number, node: number): void {
    const { decisions } = this;
    const row = decisions.count++;
    if (row === decisions.node.length) reserve(decisions, row + 1);
    decisions.action[row] = action;
    decisions.request[row] = request;
    decisions.node[row] = node;
  }
}
