import { add, type Part, readResources, release, resources, subtract, take, takePart } from '@cloudtick/capacity';
import { NEVER, RunError, reserve, type State } from '@cloudtick/kernel';
import { Action, type Decisions, NodeRole, type Nodes, RequestKind } from '@cloudtick/protocol';
import { SpareCores } from './books/spare-cores.ts';
import { Totals } from './books/totals.ts';
import type { Placement, Watcher } from './policy.ts';
import { isTask, type Node, type Request } from './records.ts';
import type { Pools } from './rules/pools.ts';
import type { Reservations } from './rules/reservations.ts';

const NOWHERE = -1;
/** Enough for most batches. V8 reaches a column faster for as long as it has never been replaced. */
const ROWS = 256;

/** The scheduler's picture of the nodes, and the actions that a policy can take on them. */
export class Cluster {
  /** By id. Tasks can start on those whose role is WORKER. */
  readonly nodes: Node[];
  nowMs = 0;
  /** @internal The actions taken since `begin`. */
  readonly decisions: Decisions = {
    count: 0,
    action: new Int32Array(ROWS),
    request: new Int32Array(ROWS),
    node: new Int32Array(ROWS),
    cpuMillis: undefined,
    wakeMs: NEVER,
  };
  /** @internal */
  reservations: Reservations | undefined = undefined;
  /** These three are made on first use, so that a run pays only for what its policy asks. */
  private watchers: Watcher[] | undefined = undefined;
  private sums: Totals | undefined = undefined;
  private spareCores: SpareCores | undefined = undefined;

  constructor(
    state: State,
    private readonly workers: Placement,
    private readonly hypervisors: Placement,
    /** @internal */
    readonly pools?: Pools,
  ) {
    this.nodes = state.keep('nodes', (): Node[] => []);
    for (const node of this.nodes) this.placementOf(node)?.open(node);
  }

  /** What all open workers have together. */
  get totals(): Totals {
    this.sums ??= this.watch(new Totals());
    return this.sums;
  }

  /** Starts the request where the placement chooses. False if there is no room, or the room is reserved. */
  readonly tryStart = (request: Request): boolean => {
    if (this.reservations !== undefined && !this.permits(request)) return false;
    const node = request.kind === RequestKind.VM ? this.hypervisors.find(request) : this.workers.find(request);
    if (node === undefined) return request.kind === RequestKind.SPANNING_TASK && this.trySpanning(request);
    this.start(request, node);
    return true;
  };

  /** The node with room that the placement chooses for a task, leaving out `except`. */
  find(request: Request, except?: Node): Node | undefined {
    const { workers } = this;
    const node = workers.find(request);
    if (node === undefined || node !== except) return node;
    workers.close(except);
    const other = workers.find(request);
    workers.open(except);
    return other;
  }

  /** Room for a task that may span nodes, from the lowest-numbered nodes that have cores to spare. */
  gather(request: Request): Part<Node>[] | undefined {
    if (request.kind !== RequestKind.SPANNING_TASK || request.cpuMillis > this.totals.free.cpuMillis) return undefined;
    this.spareCores ??= this.watch(new SpareCores());
    return this.spareCores.gather(request, this.pools);
  }

  /** Whether the scenario's reservations let the task start now. */
  permits(request: Request): boolean {
    return this.reservations?.blocking(request) === undefined;
  }

  /** Whether the scenario's pools let the task run on the node. */
  allows(request: Request, node: Node): boolean {
    return this.pools?.allows(request, node.group) ?? true;
  }

  /** Starts the request on a node that has room for it. */
  readonly start = (request: Request, node: Node): void => {
    this.take(request, node);
    this.decide(Action.START, request, node.id);
    if (this.watchers !== undefined) this.tellStarted(request);
  };

  /** Starts the task on what `gather` found. */
  startParts(request: Request, parts: Part<Node>[]): void {
    const { decisions } = this;
    for (const { node, amounts } of parts) {
      takePart(request, node, amounts.cpuMillis);
      this.reindex(node);
      this.decide(Action.START_PART, request, node.id);
      decisions.cpuMillis ??= new Int32Array(decisions.node.length);
      decisions.cpuMillis[decisions.count - 1] = amounts.cpuMillis;
    }
    this.tellStarted(request);
  }

  /** Preempts a running task. It loses its progress, and is again the policy's to start. */
  stop(request: Request): void {
    this.release(request);
    this.decide(Action.STOP, request, NOWHERE);
    for (const watcher of this.watchers ?? []) watcher.stopped?.(request);
  }

  /** Moves a running request to a node that has room for it. It keeps its progress. */
  move(request: Request, node: Node): void {
    const from = request.node;
    this.release(request);
    this.take(request, node);
    this.decide(Action.MOVE, request, node.id);
    this.tellStarted(request, from);
  }

  /** Turns a waiting task away for good. */
  reject(request: Request): void {
    this.decide(Action.REJECT, request, NOWHERE);
    for (const watcher of this.watchers ?? []) watcher.rejected?.(request);
  }

  /** Asks to be called at `timeMs` even if nothing changes. It holds until the next call. */
  wakeAt(timeMs: number): void {
    this.decisions.wakeMs = Math.min(this.decisions.wakeMs, timeMs);
  }

  /** Adds a watcher, after those that there are, and tells it of the workers that are open already. */
  watch<W extends Watcher>(watcher: W): W {
    this.watchers = [...(this.watchers ?? []), watcher];
    for (const node of this.nodes) if (node.role === NodeRole.WORKER) watcher.open?.(node);
    return watcher;
  }

  /** @internal */
  begin(nowMs: number): void {
    this.nowMs = nowMs;
    this.decisions.count = 0;
    this.decisions.wakeMs = NEVER;
  }

  /** @internal New nodes must come in the order of their ids. */
  setNodes(changed: Nodes): void {
    const { watchers = [] } = this;
    for (let row = 0; row < changed.count; row++) {
      const id = changed.id[row];
      this.nodes[id] ??= { id, free: resources(), role: NodeRole.CLOSED, group: 0, speed: 1, capacity: resources() };
      const node = this.nodes[id];
      this.placementOf(node)?.close(node);
      if (node.role === NodeRole.WORKER) for (const watcher of watchers) watcher.close?.(node);
      node.role = changed.role[row];
      node.group = changed.group[row];
      node.speed = changed.speed[row];
      subtract(node.free, node.capacity);
      readResources(changed, row, node.capacity);
      add(node.free, node.capacity);
      this.placementOf(node)?.open(node);
      if (node.role === NodeRole.WORKER) for (const watcher of watchers) watcher.open?.(node);
    }
  }

  /** @internal */
  readonly release = (request: Request): void => {
    const { node, parts } = request;
    if (node === undefined) return;
    if (this.watchers !== undefined) this.tellLeaving(request);
    release(request);
    if (parts === undefined) this.reindex(node);
    else this.reindexParts(parts);
  };

  /** @internal What the node has free has changed. */
  readonly reindex = (node: Node): void => {
    if (node.role === NodeRole.WORKER) {
      this.workers.update(node);
      if (this.watchers !== undefined) this.tellUpdated(node);
    } else if (node.role === NodeRole.HYPERVISOR) this.hypervisors.update(node);
  };

  private reindexParts(parts: Part<Node>[]): void {
    for (const { node } of parts) this.reindex(node);
  }

  private trySpanning(request: Request): boolean {
    const parts = this.gather(request);
    if (parts) this.startParts(request, parts);
    return parts !== undefined;
  }

  private tellStarted(request: Request, from?: Node): void {
    if (isTask(request)) for (const watcher of this.watchers ?? []) watcher.started?.(request, from);
  }

  private tellLeaving(request: Request): void {
    if (isTask(request)) for (const watcher of this.watchers ?? []) watcher.leaving?.(request);
  }

  private tellUpdated(node: Node): void {
    for (const watcher of this.watchers ?? []) watcher.update?.(node);
  }

  private readonly take = (request: Request, node: Node): void => {
    if (!take(request, node)) throw noRoom(request, node);
    this.reindex(node);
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

function noRoom(request: Request, node: Node): RunError {
  return new RunError(`The scheduler put request ${request.id} on node ${node.id}, which has no room for it.`);
}
