import { add, fits, partOf, readResources, release, resources, subtract, take, takePart } from '@cloudtick/capacity';
import { NEVER, reserve, type State } from '@cloudtick/kernel';
import { Action, type Decisions, NodeRole, type Nodes, RequestKind } from '@cloudtick/protocol';
import type { Placement } from './policy.ts';
import type { Node, Request } from './records.ts';

const NOWHERE = -1;

/** The scheduler's picture of the nodes, and the actions that a policy can take on them. */
export class Cluster {
  /** By id. Tasks can start on those whose role is WORKER. */
  readonly nodes: Node[];
  /** @internal The actions taken since `begin`. */
  readonly decisions: Decisions = {
    count: 0,
    action: new Int32Array(64),
    request: new Int32Array(64),
    node: new Int32Array(64),
    cpuMillis: undefined,
    wakeMs: NEVER,
  };

  constructor(
    state: State,
    private readonly workers: Placement,
    private readonly hypervisors: Placement,
  ) {
    this.nodes = state.keep('nodes', (): Node[] => []);
    for (const node of this.nodes) this.placementOf(node)?.open(node);
  }

  /** Starts the request where the placement chooses. False if there is no room. */
  readonly tryStart = (request: Request): boolean => {
    const node = (request.kind === RequestKind.VM ? this.hypervisors : this.workers).find(request);
    if (node === undefined) return request.kind === RequestKind.SPANNING_TASK && this.trySpanning(request);
    this.start(request, node);
    return true;
  };

  /** Starts the request on a node that has room for it. */
  readonly start = (request: Request, node: Node): void => {
    this.take(request, node);
    this.decide(Action.START, request, node.id);
  };

  /** Preempts a running task. It loses its progress, and is again the policy's to start. */
  stop(request: Request): void {
    this.release(request);
    this.decide(Action.STOP, request, NOWHERE);
  }

  /** Moves a running request to a node that has room for it. It keeps its progress. */
  move(request: Request, node: Node): void {
    this.release(request);
    this.take(request, node);
    this.decide(Action.MOVE, request, node.id);
  }

  /** Turns a waiting task away for good. */
  reject(request: Request): void {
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

  /** @internal New nodes must come in the order of their ids. */
  setNodes(changed: Nodes): void {
    for (let row = 0; row < changed.count; row++) {
      const id = changed.id[row];
      this.nodes[id] ??= { id, free: resources(), role: NodeRole.CLOSED, group: 0, speed: 1, capacity: resources() };
      const node = this.nodes[id];
      this.placementOf(node)?.close(node);
      node.role = changed.role[row];
      node.group = changed.group[row];
      node.speed = changed.speed[row];
      subtract(node.free, node.capacity);
      readResources(changed, row, node.capacity);
      add(node.free, node.capacity);
      this.placementOf(node)?.open(node);
    }
  }

  /** @internal */
  readonly release = (request: Request): void => {
    const { node, parts } = request;
    release(request);
    if (parts !== undefined) for (const part of parts) this.reindex(part.node);
    else if (node !== undefined) this.reindex(node);
  };

  /** Gathers the request's cores from the lowest-numbered nodes that have any to spare. */
  private trySpanning(request: Request): boolean {
    const parts: [Node, number][] = [];
    let missing = request.cpuMillis;
    for (const node of this.nodes) {
      const cpuMillis = Math.min(missing, node.free.cpuMillis);
      if (cpuMillis === 0 || node.role !== NodeRole.WORKER || !fits(partOf(request, cpuMillis), node.free)) continue;
      parts.push([node, cpuMillis]);
      missing -= cpuMillis;
    }
    if (missing > 0 || parts.length === 0) return false;
    const { decisions } = this;
    for (const [node, cpuMillis] of parts) {
      takePart(request, node, cpuMillis);
      this.reindex(node);
      this.decide(Action.START_PART, request, node.id);
      decisions.cpuMillis ??= new Int32Array(decisions.node.length);
      decisions.cpuMillis[decisions.count - 1] = cpuMillis;
    }
    return true;
  }

  private readonly take = (request: Request, node: Node): void => {
    if (!take(request, node)) throw new Error(`Request ${request.id} does not fit on node ${node.id}.`);
    this.reindex(node);
  };

  private readonly reindex = (node: Node): void => {
    this.placementOf(node)?.update(node);
  };

  private placementOf({ role }: Node): Placement | undefined {
    if (role === NodeRole.WORKER) return this.workers;
    return role === NodeRole.HYPERVISOR ? this.hypervisors : undefined;
  }

  private decide(action: Action, { id }: Request, node: number): void {
    const { decisions } = this;
    const row = decisions.count++;
    if (row === decisions.node.length) reserve(decisions, row + 1);
    decisions.action[row] = action;
    decisions.request[row] = id;
    decisions.node[row] = node;
  }
}
