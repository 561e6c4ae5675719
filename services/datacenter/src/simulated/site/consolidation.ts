import { add, FitIndex, type Resources, type Room, subtract } from '@cloudtick/capacity';
import { NEVER, nextMultiple, SECOND_MS, type State } from '@cloudtick/kernel';
import { NodeRole } from '@cloudtick/protocol';
import type { Migration } from '@cloudtick/scenario/vms';
import type { Tenant } from '../decisions.ts';
import type { Node } from '../machines/machines.ts';
import type { Occupancy } from '../machines/occupancy.ts';
import { Phase, type Request } from '../requests.ts';
import { Timers } from '../timers.ts';
import type { World } from '../world.ts';
import { type Vm, VmState } from './pool.ts';
import type { Vms } from './vms.ts';

/**
 * Empties lightly used hosts by live migration. Each of their VMs asks for room a second time, while those
 * hosts and the empty ones are closed, so the placement policy chooses among the hosts that are in use.
 * The VM holds both rooms while its memory is copied, and then gives up the first.
 */
export class Consolidation implements Tenant {
  /** When each copy is done, by the id of the request for the new room. */
  private readonly copies: Timers;
  private readonly plan;

  constructor(
    state: State,
    private readonly world: World,
    private readonly occupancy: Occupancy,
    private readonly vms: Vms,
    private readonly rule: Migration,
  ) {
    this.copies = new Timers(state.part('copies'));
    this.plan = state.keep('plan', () => ({
      lookMs: rule.every,
      /** Whether the scheduler is being asked now, and the empty hosts that are closed meanwhile. */
      asking: false,
      shunned: [] as Node[],
      moves: new Map<Request, { vm: Vm; from: Node }>(),
      migrations: 0,
    }));
  }

  get nextMs(): number {
    return this.plan.asking ? this.world.clock.nowMs : Math.min(this.plan.lookMs, this.copies.nextMs);
  }

  get migrations(): number {
    return this.plan.migrations;
  }

  owns(request: Request): boolean {
    return this.plan.moves.has(request);
  }

  updateDue(nowMs: number): void {
    const { plan, copies } = this;
    if (plan.asking) {
      plan.asking = false;
      for (const host of plan.shunned.splice(0)) this.occupancy.reopen(host);
      for (const request of plan.moves.keys()) if (request.phase === Phase.WAITING) this.evict(request);
    }
    while (copies.nextMs <= nowMs) this.complete(this.world.requests.byId[copies.pop()]);
    if (plan.lookMs > nowMs) return;
    plan.lookMs = nextMultiple(nowMs, this.rule.every);
    if (plan.moves.size === 0) this.look();
  }

  started(request: Request): void {
    request.phase = Phase.RUNNING;
    const copyMs = Math.ceil((SECOND_MS * request.memoryMib) / this.rule.memoryPerSecond);
    this.copies.set(request.id, this.occupancy.enter(request) + copyMs);
  }

  move(request: Request, relocate: () => void): void {
    this.occupancy.leave(request);
    relocate();
    this.started(request);
  }

  /** Calls the move off. The VM stays where it is. */
  evict(request: Request): void {
    this.forget(request);
    this.vms.giveUp(request);
  }

  private complete(request: Request): void {
    const vm = this.forget(request);
    const oldRoom = vm.request as Request;
    if (vm.state >= VmState.TERMINATING) this.vms.giveUp(request);
    else {
      this.vms.settleOn(vm, request);
      this.vms.giveUp(oldRoom);
      this.plan.migrations++;
    }
  }

  private forget(request: Request): Vm {
    const { vm, from } = this.plan.moves.get(request) as { vm: Vm; from: Node };
    this.plan.moves.delete(request);
    this.copies.set(request.id, NEVER);
    this.occupancy.reopen(from);
    return vm;
  }

  private look(): void {
    const { plan, occupancy, vms } = this;
    const { nodes, hostCount } = this.world.machines;
    const open = nodes.slice(0, hostCount).filter(({ role }) => role === NodeRole.HYPERVISOR);
    const isEmpty = (host: Node) => occupancy.residentsOf(host).length === 0;
    for (const from of this.hostsToEmpty(open.filter((host) => !isEmpty(host)))) {
      for (const room of this.roomsOn(from)) {
        const vm = vms.vmOf(room) as Vm;
        occupancy.close(from);
        plan.moves.set(vms.request(vm), { vm, from });
      }
    }
    plan.asking = plan.moves.size > 0;
    if (plan.asking) plan.shunned = open.filter(isEmpty);
    for (const host of plan.shunned) occupancy.close(host);
  }

  /** The hosts under the threshold, least used first, whose VMs would all fit on the hosts that stay. */
  private hostsToEmpty(inUse: Node[]): Node[] {
    const used = ({ capacity, free }: Node) => 1 - free.cpuMillis / capacity.cpuMillis;
    const light = inUse.filter((host) => used(host) < this.rule.below).sort((a, b) => used(a) - used(b) || b.id - a.id);
    if (light.length === 0) return [];
    const rooms = new Map(inUse.map(({ id, free }) => [id, { id, free: { ...free } }]));
    const index = new FitIndex<Room>();
    for (const room of rooms.values()) index.open(room);
    const receivers = new Set<number>();
    return light.filter((host) => {
      const guests = this.roomsOn(host);
      if (receivers.has(host.id) || guests.some((each) => this.vms.vmOf(each)?.state !== VmState.RUNNING)) return false;
      const source = rooms.get(host.id) as Room;
      const taken: [Room, Resources][] = [];
      index.close(source);
      for (const guest of guests) {
        const room = index.find(guest);
        if (!room) break;
        subtract(room.free, guest);
        index.update(room);
        taken.push([room, guest]);
      }
      const allFit = taken.length === guests.length;
      for (const [room, amounts] of taken) {
        if (allFit) receivers.add(room.id);
        else add(room.free, amounts);
        index.update(room);
      }
      if (!allFit) index.open(source);
      return allFit;
    });
  }

  /** Largest first. */
  private roomsOn(host: Node): Request[] {
    return [...this.occupancy.residentsOf(host)].sort((a, b) => b.cpuMillis - a.cpuMillis);
  }
}
