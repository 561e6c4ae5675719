import { add, capacityOf, fits, type Resources, resources, subtract } from '@cloudtick/capacity';
import type { State } from '@cloudtick/kernel';
import { NodeRole, RequestKind } from '@cloudtick/protocol';
import { type Datacenter, nodeGroups } from '@cloudtick/scenario';
import { NODE_AWARE_SCALER } from '@cloudtick/scenario/vms';
import { isTask, type Request } from '../requests.ts';
import { Event, type World } from '../world.ts';
import type { HostMeter } from './host-meter.ts';
import { Ledger } from './ledger.ts';
import { NO_HOST, type Node } from './machines.ts';
import { PowerSwitch } from './power-switch.ts';

const NONE = -1;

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
  /** Whether anything ever asks which tasks and replicas are on a node. The lists cost a tenth of a large run. */
  private readonly listsWork: boolean;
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
    this.listsWork =
      datacenter.migration !== undefined ||
      hosts.some(({ powerOff, failures }) => powerOff ?? failures) ||
      vms.some(({ spot, scaler }) => spot !== undefined || scaler.policy !== 'static');
    this.power = new PowerSwitch(state.part('power'), hosts, world.machines, meter);
    this.ledger = keepsLedger ? new Ledger(state.part('ledger'), datacenter, world.machines, meter) : undefined;
    this.pools = vms
      .map((pool, index) => ({ group: hosts.length + index, shape: capacityOf(pool), pool }))
      .sort((a, b) => Number(a.pool.scaler.policy === 'static') - Number(b.pool.scaler.policy === 'static'));
    this.books = state.keep('books', () => ({
      /** By node, and where each request last stood in its node's list, by id. */
      residents: [] as Request[][],
      places: [] as number[],
      /** How many things keep each host closed. */
      closures: new Int32Array(world.machines.hostCount),
      /** The group that each request waits for, by id; and, if a scaler looks at them, those requests, oldest first. */
      awaited: [] as number[],
      waiting: vms.some(({ scaler }) => scaler.policy === NODE_AWARE_SCALER) ? new Set<Request>() : undefined,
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

  residentsOf({ id }: Node): Request[] {
    const { residents } = this.books;
    while (residents.length <= id) residents.push([]);
    return residents[id];
  }

  /** A task or replica starts to wait for room. */
  queue(request: Request): void {
    const { pools, books } = this;
    this.noteWork();
    if (pools.length === 0) return;
    let suited = pools.length - 1;
    for (let at = suited; at >= 0; at--) if (fits(request, pools[at].shape)) suited = at;
    const { group } = pools[suited];
    while (books.awaited.length <= request.id) books.awaited.push(NONE);
    books.awaited[request.id] = group;
    books.waiting?.add(request);
    books.loads[group].waiting++;
    books.loads[group].waitingMillis += request.cpuMillis;
  }

  /** It no longer does, if it did. */
  dequeue(request: Request): void {
    const { books } = this;
    const group = request.id < books.awaited.length ? books.awaited[request.id] : NONE;
    if (group === NONE) return;
    books.version++;
    books.awaited[request.id] = NONE;
    books.waiting?.delete(request);
    books.loads[group].waiting--;
    books.loads[group].waitingMillis -= request.cpuMillis;
  }

  /** A request has been given its room. Returns when the hosts beneath it are up. */
  enter(request: Request): number {
    this.dequeue(request);
    this.countWork(request, 1);
    if (request.parts === undefined) return this.enterNode(request, request.node as Node, request);
    return request.parts.reduce((upMs, { node, amounts }) => Math.max(upMs, this.enterNode(request, node, amounts)), 0);
  }

  /** Call it while the request still holds its room. */
  leave(request: Request): void {
    this.countWork(request, -1);
    if (request.parts === undefined) this.leaveNode(request, request.node as Node, request);
    else for (const { node, amounts } of request.parts) this.leaveNode(request, node, amounts);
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

  private enterNode(request: Request, node: Node, amounts: Resources): number {
    const { machines, clock } = this.world;
    const { places, held, loads } = this.books;
    if (request.kind !== RequestKind.VM) add(held, amounts);
    if (request.kind !== RequestKind.VM && node.role === NodeRole.WORKER) add(loads[node.group].held, amounts);
    if (!this.listsWork && request.kind !== RequestKind.VM) return clock.nowMs;
    while (places.length <= request.id) places.push(NONE);
    places[request.id] = this.residentsOf(node).push(request) - 1;
    const host = machines.hostOf(node);
    return host === NO_HOST ? clock.nowMs : this.power.need(host, clock.nowMs);
  }

  private leaveNode(request: Request, node: Node, amounts: Resources): void {
    const { machines, clock } = this.world;
    const { places, held, loads, drained } = this.books;
    if (request.kind !== RequestKind.VM) subtract(held, amounts);
    if (request.kind !== RequestKind.VM && node.role === NodeRole.WORKER) subtract(loads[node.group].held, amounts);
    if (!this.listsWork && request.kind !== RequestKind.VM) return;
    const residents = this.residentsOf(node);
    // One that spans nodes has a place on each, of which only one is noted.
    const place = request.parts === undefined ? places[request.id] : residents.indexOf(request);
    const last = residents.pop() as Request;
    if (last !== request) residents[place] = last;
    places[last.id] = place;
    if (residents.length > 0) return;
    if (node.id < machines.hostCount) this.power.spare(node.id, clock.nowMs);
    else if (node.role === NodeRole.CLOSED) drained.push(node);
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
