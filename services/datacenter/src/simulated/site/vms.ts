import { capacityOf, release } from '@cloudtick/capacity';
import { drawAt, NEVER, type State, streamKey } from '@cloudtick/kernel';
import { NodeRole, RequestKind } from '@cloudtick/protocol';
import type { Tenant } from '../decisions.ts';
import { NO_HOST, type Node } from '../machines/machines.ts';
import type { Occupancy } from '../machines/occupancy.ts';
import { Phase, type Request } from '../requests.ts';
import { Timers } from '../timers.ts';
import { Event, type World } from '../world.ts';
import { type Pool, type Vm, VmState } from './pool.ts';

/** The VM monitors of all hosts: they take each VM through its states, and keep each pool at its size. */
export class Vms implements Tenant {
  /** The end of each placed VM's present state, by node. */
  private readonly timers: Timers;
  private readonly index;

  constructor(
    state: State,
    private readonly world: World,
    private readonly occupancy: Occupancy,
    private readonly pools: readonly Pool[],
    private readonly tenantOf: (request: Request) => Tenant,
  ) {
    this.timers = new Timers(state.part('timers'));
    this.index = state.keep('index', () => ({
      launched: 0,
      byRequest: new Map<Request, Vm>(),
      byNode: new Map<number, Vm>(),
    }));
  }

  get nextMs(): number {
    return this.occupancy.books.drained.length > 0 ? this.world.clock.nowMs : this.timers.nextMs;
  }

  vmOf(request: Request): Vm | undefined {
    return this.index.byRequest.get(request);
  }

  /** Shrinking takes the VMs in `first`, then those not yet running, then the least used. */
  scaleTo(pool: Pool, count: number, first: readonly number[] = []): void {
    const { members, billed } = pool.books;
    this.world.record(Event.POOL_SCALED, pool.target, count);
    if (count < members.size) {
      const named = new Set(first);
      const order = [...members].sort(
        (a, b) =>
          Number(named.has(b.id)) - Number(named.has(a.id)) ||
          a.state - b.state ||
          (b.node?.free.cpuMillis ?? 0) - (a.node?.free.cpuMillis ?? 0) ||
          b.id - a.id,
      );
      for (const vm of order.slice(0, members.size - count)) this.remove(vm);
    }
    for (const vm of billed) if (members.size < count && vm.state === VmState.DRAINING) this.run(vm);
    while (members.size < count) this.launch(this.pools.indexOf(pool));
  }

  updateDue(nowMs: number): void {
    const { timers, index } = this;
    while (timers.nextMs <= nowMs) {
      const vm = index.byNode.get(timers.pop()) as Vm;
      if (vm.state === VmState.PENDING) this.run(vm);
      else if (vm.state === VmState.RUNNING) this.giveNotice(vm);
      else if (vm.state === VmState.TERMINATING) this.destroy(vm);
      else this.terminate(vm);
    }
    const { drained } = this.occupancy.books;
    for (let node = drained.pop(); node; node = drained.pop()) {
      const vm = index.byNode.get(node.id);
      const isLeaving = vm?.state === VmState.DRAINING || vm?.state === VmState.NOTICED;
      if (isLeaving && this.occupancy.residentsOf(node).length === 0) this.terminate(vm);
    }
  }

  /** Asks for room for the VM on a host. */
  request(vm: Vm): Request {
    const { requests, exchange, clock } = this.world;
    const request = requests.open(RequestKind.VM, vm.pool, clock.nowMs);
    request.estimateMs = NEVER;
    Object.assign(request, capacityOf(this.pools[vm.pool].config, 0));
    exchange.submit(request);
    return request;
  }

  /** Gives back a request's room, or its turn. */
  giveUp(request: Request): void {
    const { exchange, requests } = this.world;
    this.index.byRequest.delete(request);
    if (request.phase === Phase.WAITING) exchange.withdraw(request);
    else {
      this.occupancy.leave(request);
      release(request);
      exchange.ended(request);
    }
    requests.close(request);
  }

  started(request: Request): void {
    request.phase = Phase.RUNNING;
    this.place(this.vmOf(request) as Vm, this.occupancy.enter(request));
  }

  move(request: Request, relocate: () => void): void {
    this.occupancy.leave(request);
    relocate();
    this.occupancy.enter(request);
    this.settleOn(this.vmOf(request) as Vm, request);
  }

  /** Its host has failed. */
  evict(request: Request): void {
    const vm = this.vmOf(request) as Vm;
    const wasMember = this.pools[vm.pool].books.members.delete(vm);
    this.empty(vm);
    this.destroy(vm);
    if (wasMember) this.launch(vm.pool);
  }

  /** Has the VM, with all that runs in it, go on in the room that `request` holds. */
  settleOn(vm: Vm, request: Request): void {
    const node = vm.node as Node;
    const from = this.world.machines.hostOf(node);
    const to = (request.node as Node).id;
    vm.request = request;
    this.index.byRequest.set(request, vm);
    // Each resident takes its load off the old host and puts it on the new.
    for (const resident of [...this.occupancy.residentsOf(node)]) {
      this.setHost(vm, from);
      this.tenantOf(resident).move(resident, () => this.setHost(vm, to));
    }
    this.setHost(vm, to);
    this.world.record(Event.VM_PLACED, vm.id, to);
    this.world.exchange.announce(node);
  }

  private launch(pool: number): void {
    const { books } = this.pools[pool];
    const vm: Vm = {
      id: this.index.launched++,
      ordinal: books.launched++,
      pool,
      state: VmState.WAITING,
      request: undefined,
      node: undefined,
      placedMs: 0,
      doomMs: NEVER,
    };
    books.members.add(vm);
    this.occupancy.books.version++;
    if (this.world.machines.hostCount === 0) this.place(vm, this.world.clock.nowMs);
    else {
      vm.request = this.request(vm);
      this.index.byRequest.set(vm.request, vm);
    }
  }

  private place(vm: Vm, hostUpMs: number): void {
    const { machines, clock, seed, exchange } = this.world;
    const { books, config, group, name } = this.pools[vm.pool];
    const node = books.places.pop() ?? machines.addPlace(group, capacityOf(config));
    const isWarm = clock.nowMs === 0 && vm.ordinal < config.count;
    const readyMs = isWarm ? 0 : hostUpMs + config.startup;
    vm.state = VmState.PENDING;
    vm.node = node;
    vm.placedMs = clock.nowMs;
    if (config.spot) {
      const draw = drawAt(streamKey(seed, `spot interruptions of ${name}`), vm.ordinal, 0);
      const { interruptEvery, notice } = config.spot;
      vm.doomMs = readyMs + notice + Math.ceil(-(interruptEvery - notice) * Math.log(draw));
    }
    books.billed.add(vm);
    this.index.byNode.set(node.id, vm);
    this.setHost(vm, vm.request?.node?.id ?? NO_HOST);
    this.world.record(Event.VM_PLACED, vm.id, machines.hostOf(node));
    if (readyMs === clock.nowMs) this.run(vm);
    else {
      // The scheduler must hear of new nodes in the order of their ids.
      exchange.announce(node);
      this.timers.set(node.id, readyMs);
    }
  }

  private run(vm: Vm): void {
    const { config, books } = this.pools[vm.pool];
    books.members.add(vm);
    this.enter(vm, VmState.RUNNING, vm.doomMs - (config.spot?.notice ?? 0));
  }

  private giveNotice(vm: Vm): void {
    const { books } = this.pools[vm.pool];
    books.members.delete(vm);
    books.interruptions++;
    this.enter(vm, VmState.NOTICED, vm.doomMs);
    this.launch(vm.pool);
  }

  private remove(vm: Vm): void {
    const { config, books } = this.pools[vm.pool];
    books.members.delete(vm);
    if (vm.state === VmState.WAITING) this.destroy(vm);
    else if (vm.state === VmState.PENDING) this.terminate(vm);
    else {
      this.enter(vm, VmState.DRAINING, Math.min(vm.doomMs, this.world.clock.nowMs + (config.drain ?? NEVER)));
      // A replica never ends by itself, and loses nothing by starting again elsewhere.
      this.empty(vm, ({ kind }) => kind === RequestKind.REPLICA);
      this.occupancy.books.drained.push(vm.node as Node);
    }
  }

  private terminate(vm: Vm): void {
    const goneMs = this.world.clock.nowMs + this.pools[vm.pool].config.shutdown;
    this.enter(vm, VmState.TERMINATING, Math.min(goneMs, vm.doomMs));
    this.empty(vm);
  }

  private destroy(vm: Vm): void {
    const pool = this.pools[vm.pool];
    this.occupancy.books.version++;
    if (vm.node) {
      this.enter(vm, VmState.GONE, NEVER);
      this.index.byNode.delete(vm.node.id);
      pool.stopBilling(vm, this.world.clock.nowMs);
      pool.books.places.push(vm.node);
    }
    if (vm.request) this.giveUp(vm.request);
  }

  private enter(vm: Vm, state: VmState, untilMs: number): void {
    const node = vm.node as Node;
    vm.state = state;
    this.occupancy.setRole(node, state === VmState.RUNNING ? NodeRole.WORKER : NodeRole.CLOSED);
    this.timers.set(node.id, Math.max(untilMs, this.world.clock.nowMs));
  }

  private empty(vm: Vm, chosen = (_: Request) => true): void {
    const residents = [...this.occupancy.residentsOf(vm.node as Node)];
    for (const resident of residents.filter(chosen)) this.tenantOf(resident).evict(resident);
  }

  private setHost(vm: Vm, host: number): void {
    const { machines } = this.world;
    const node = vm.node as Node;
    Object.assign(machines.guestOf(node) ?? {}, { vm: vm.id, host });
    node.speed = this.pools[vm.pool].config.speed * (host === NO_HOST ? 1 : machines.nodes[host].speed);
  }
}
