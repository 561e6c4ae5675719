import { add, fits, type Resources, resources, subtract } from '@cloudtick/capacity';
import type { State } from '@cloudtick/kernel';
import { NodeRole, RequestKind } from '@cloudtick/protocol';
import { type Datacenter, nodeGroups } from '@cloudtick/scenario';
import { isTask, type Request } from '../requests.ts';
import { Event, type World } from '../world.ts';
import type { HostMeter } from './host-meter.ts';
import { Ledger } from './ledger.ts';
import { capacityOf, holdingsOf, NO_HOST, type Node } from './machines.ts';
import { PowerSwitch } from './power-switch.ts';

/** What tasks and replicas hold on the open nodes of a group, and what waits for such a node. */
export interface GroupLoad {
  openNodes: number;
  held: Resources;
  waiting: number;
  waitingMillis: number;
}

/** Who is on which node and who waits, for datacenters where things other than the scheduler act on nodes. */
export class Occupancy {
  readonly power: PowerSwitch;
  readonly ledger: Ledger | undefined;
  readonly books;
  /** The groups of the VM pools, those that a scaler sizes first. Waiting work counts for the first that suits it. */
  private readonly pools: { group: number; shape: Resources }[];

  constructor(
    state: State,
    private readonly world: World,
    datacenter: Datacenter,
    readonly meter: HostMeter,
    keepsLedger: boolean,
  ) {
    const { hosts, vms } = datacenter;
    this.power = new PowerSwitch(state.part('power'), hosts, world.machines, meter);
    this.ledger = keepsLedger ? new Ledger(state.part('ledger'), datacenter, world.machines, meter) : undefined;
    this.pools = vms
      .map((pool, index) => ({ group: hosts.length + index, shape: capacityOf(pool), pool }))
      .sort((a, b) => Number(a.pool.scaler.policy === 'static') - Number(b.pool.scaler.policy === 'static'));
    this.books = state.keep('books', () => ({
      /** By node. */
      residents: [] as Set<Request>[],
      /** How many things keep each host closed. */
      closures: new Int32Array(world.machines.hostCount),
      /** With the group that each counts for. Kept only where there are pools. */
      waiting: new Map<Request, number>(),
      loads: nodeGroups(datacenter).map(
        ({ count }, group): GroupLoad => ({
          openNodes: vms.length === 0 && group < hosts.length ? count : 0,
          held: resources(),
          waiting: 0,
          waitingMillis: 0,
        }),
      ),
      /** What tasks and replicas hold on all nodes, closed ones too. */
      held: resources(),
      /** Closed VMs that have become empty, for their pool to deal with. */
      drained: [] as Node[],
      runningTasks: 0,
      /** When a task or replica last came, started or left, and a count of all changes. */
      lastWorkMs: 0,
      version: 0,
    }));
  }

  residentsOf({ id }: Node): Set<Request> {
    const { residents } = this.books;
    while (residents.length <= id) residents.push(new Set());
    return residents[id];
  }

  /** A task or replica starts to wait for room. */
  queue(request: Request): void {
    const { pools, books } = this;
    this.noteWork();
    if (pools.length === 0) return;
    const { group } = pools.find(({ shape }) => fits(request, shape)) ?? pools[0];
    books.waiting.set(request, group);
    books.loads[group].waiting++;
    books.loads[group].waitingMillis += request.cpuMillis;
  }

  /** It no longer does, if it did. */
  dequeue(request: Request): void {
    const { books } = this;
    const group = books.waiting.get(request);
    if (group === undefined) return;
    books.version++;
    books.waiting.delete(request);
    books.loads[group].waiting--;
    books.loads[group].waitingMillis -= request.cpuMillis;
  }

  /** A request has been given its room. Returns when the hosts beneath it are up. */
  enter(request: Request): number {
    const { machines, clock } = this.world;
    let upMs = clock.nowMs;
    this.dequeue(request);
    for (const { node, amounts } of holdingsOf(request)) {
      this.residentsOf(node).add(request);
      const host = machines.hostOf(node);
      if (host !== NO_HOST) upMs = Math.max(upMs, this.power.need(host, clock.nowMs));
      if (request.kind !== RequestKind.VM) this.count(node, amounts, add);
    }
    this.countWork(request, 1);
    return upMs;
  }

  /** Call it while the request still holds its room. */
  leave(request: Request): void {
    const { machines, clock } = this.world;
    for (const { node, amounts } of holdingsOf(request)) {
      const residents = this.residentsOf(node);
      residents.delete(request);
      if (request.kind !== RequestKind.VM) this.count(node, amounts, subtract);
      if (residents.size > 0) continue;
      if (node.id < machines.hostCount) this.power.spare(node.id, clock.nowMs);
      else if (node.role === NodeRole.CLOSED) this.books.drained.push(node);
    }
    this.countWork(request, -1);
  }

  setRole(node: Node, role: NodeRole): void {
    const load = this.books.loads[node.group];
    const change = Number(role === NodeRole.WORKER) - Number(node.role === NodeRole.WORKER);
    load.openNodes += change;
    if (change !== 0) {
      (change > 0 ? add : subtract)(load.held, node.capacity);
      (change > 0 ? subtract : add)(load.held, node.free);
    }
    node.role = role;
    this.books.version++;
    this.world.record(Event.NODE_CHANGED, node.id, role);
    this.world.exchange.announce(node);
  }

  /** Keeps new work off a host, until each such call has had its `reopen`. */
  close(host: Node): void {
    if (this.books.closures[host.id]++ === 0) this.setRole(host, NodeRole.CLOSED);
  }

  reopen(host: Node): void {
    const role = this.pools.length > 0 ? NodeRole.HYPERVISOR : NodeRole.WORKER;
    if (--this.books.closures[host.id] === 0) this.setRole(host, role);
  }

  private count(node: Node, amounts: Resources, change: typeof add): void {
    change(this.books.held, amounts);
    if (node.role === NodeRole.WORKER) change(this.books.loads[node.group].held, amounts);
  }

  private countWork(request: Request, sign: number): void {
    if (request.kind === RequestKind.VM) return;
    if (isTask(request)) this.books.runningTasks += sign;
    this.ledger?.book(request, sign, this.world.clock.nowMs);
    this.noteWork();
  }

  private noteWork(): void {
    this.books.lastWorkMs = this.world.clock.nowMs;
    this.books.version++;
  }
}
