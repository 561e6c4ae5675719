import { type Resources, release, resources } from '@cloudtick/capacity';
import { NEVER, type State } from '@cloudtick/kernel';
import { RequestKind } from '@cloudtick/protocol';
import type { Service } from '@cloudtick/scenario';
import { nodeIdOf, Phase, type Request } from '../requests.ts';
import { Event, type World } from '../world.ts';

interface Placed {
  request: Request;
  readyMs: number;
  /** The CPU use that the meter counts for it. */
  loadMillis: number;
}

/** One service's replicas: waiting for room, starting, ready or terminating. */
export class ReplicaSet {
  private readonly replicas;
  /** What each reserves, if they need placing at all. */
  private readonly needs: Resources | undefined;

  constructor(
    state: State,
    private readonly world: World,
    private readonly target: number,
    private readonly replica: Service['replica'],
  ) {
    this.replicas = state.keep('replicas', () => ({
      count: 0,
      ready: 0,
      /** How many are there from the start of the run, and so need no start-up. */
      warm: 0,
      /** This and `placed` are in the order of being ready, so the first `ready` of `placed` are. */
      starting: [] as { readyMs: number; count: number }[],
      placed: [] as Placed[],
      /** Oldest first. */
      waiting: new Set<Request>(),
      /** Those that no longer serve, but still hold their room and are paid for; and how many they are. */
      leaving: [] as { goneMs: number; count: number; requests: Set<Request> }[],
      terminating: 0,
    }));
    const { cpu = 0, memory = 0 } = replica;
    const needsRoom = !world.machines.isUnlimited && cpu + memory > 0;
    this.needs = needsRoom ? resources(cpu | 0, memory | 0) : undefined;
  }

  get count(): number {
    return this.replicas.count;
  }

  get ready(): number {
    return this.replicas.ready;
  }

  get terminating(): number {
    return this.replicas.terminating;
  }

  /** How many wait for a node, if they need one at all. */
  get unplaced(): number | undefined {
    return this.needs && this.replicas.waiting.size;
  }

  /** When a replica next becomes ready, or is gone. */
  get nextReadyMs(): number {
    const { starting, leaving } = this.replicas;
    return Math.min(starting.length > 0 ? starting[0].readyMs : NEVER, leaving.length > 0 ? leaving[0].goneMs : NEVER);
  }

  open(initial: number): void {
    this.replicas.warm = initial;
    this.scaleTo(initial);
  }

  /** The service is over, and nothing of it lingers. */
  close(): void {
    this.scaleTo(0);
    this.releaseDue(NEVER);
  }

  /** Scaling in takes the youngest first: those waiting, then those starting. Only ready ones take time to go. */
  scaleTo(count: number): void {
    const change = count - this.replicas.count;
    this.world.record(Event.SERVICE_SCALED, this.target, count);
    this.replicas.count = count;
    if (change > 0) this.add(change);
    else this.remove(-change);
  }

  placed(request: Request): void {
    const { replicas, world } = this;
    request.phase = Phase.RUNNING;
    world.record(Event.REPLICA_PLACED, this.target, nodeIdOf(request));
    replicas.waiting.delete(request);
    const readyMs = this.boot(1, world.occupancy?.enter(request) ?? world.clock.nowMs);
    const index = replicas.placed.findLastIndex((each) => each.readyMs <= readyMs) + 1;
    replicas.placed.splice(index, 0, { request, readyMs, loadMillis: 0 });
  }

  move(request: Request, relocate: () => void): void {
    const { meter, occupancy } = this.world;
    const loadMillis = this.replicas.placed[this.indexOf(request)]?.loadMillis ?? 0;
    meter.load(request.node, -loadMillis);
    occupancy?.leave(request);
    relocate();
    occupancy?.enter(request);
    meter.load(request.node, loadMillis);
    this.world.record(Event.REPLICA_PLACED, this.target, nodeIdOf(request));
  }

  /** The replica has lost its node. Another takes its place, once it has room and has started. */
  evict(request: Request): void {
    const { replicas } = this;
    const index = this.indexOf(request);
    if (index < 0) {
      for (const { requests } of replicas.leaving) requests.delete(request);
      this.vacate(request);
      return;
    }
    const [evicted] = replicas.placed.splice(index, 1);
    if (index < replicas.ready) replicas.ready--;
    else {
      const cohort = replicas.starting.findIndex(({ readyMs }) => readyMs === evicted.readyMs);
      if (--replicas.starting[cohort].count === 0) replicas.starting.splice(cohort, 1);
    }
    this.setLoad(evicted, 0);
    this.vacate(request);
    this.add(1);
  }

  readyDue(nowMs: number): void {
    const { replicas } = this;
    this.releaseDue(nowMs);
    while (replicas.starting.length > 0 && replicas.starting[0].readyMs <= nowMs) {
      replicas.ready += replicas.starting[0].count;
      replicas.starting.shift();
      this.world.record(Event.REPLICAS_READY, this.target, replicas.ready);
    }
  }

  /** Has each ready replica use this share of the CPU that it reserves. */
  setUtilisation(share: number): void {
    const { placed, ready } = this.replicas;
    for (let index = 0; index < ready && index < placed.length; index++) {
      this.setLoad(placed[index], Math.round(share * placed[index].request.cpuMillis));
    }
  }

  private add(count: number): void {
    if (!this.needs) {
      this.boot(count, this.world.clock.nowMs);
      return;
    }
    const { requests, exchange, clock, occupancy } = this.world;
    for (let added = 0; added < count; added++) {
      const request = requests.open(RequestKind.REPLICA, this.target, clock.nowMs);
      request.estimateMs = NEVER;
      Object.assign(request, this.needs);
      exchange.submit(request);
      occupancy?.queue(request);
      this.replicas.waiting.add(request);
    }
  }

  /** Starts replicas on nodes that are up at `upMs`, and returns when they are ready. */
  private boot(count: number, upMs: number): number {
    const { replicas } = this;
    if (upMs === 0 && replicas.ready < replicas.warm) {
      replicas.ready += count;
      return 0;
    }
    const readyMs = upMs + this.replica.startup;
    const index = replicas.starting.findLastIndex((cohort) => cohort.readyMs <= readyMs);
    if (index >= 0 && replicas.starting[index].readyMs === readyMs) replicas.starting[index].count += count;
    else replicas.starting.splice(index + 1, 0, { readyMs, count });
    return readyMs;
  }

  private remove(count: number): void {
    const { replicas } = this;
    let left = count - this.withdraw(count);
    const removed = this.needs ? replicas.placed.splice(replicas.placed.length - left).reverse() : [];
    for (const replica of removed) this.setLoad(replica, 0);
    for (let cohort = replicas.starting.at(-1); cohort && left > 0; cohort = replicas.starting.at(-1)) {
      const cancelled = Math.min(left, cohort.count);
      left -= cancelled;
      cohort.count -= cancelled;
      if (cohort.count === 0) replicas.starting.pop();
    }
    replicas.ready -= left;
    const { shutdown } = this.replica;
    const requests = removed.map(({ request }) => request);
    if (shutdown > 0 && left > 0) {
      const goneMs = this.world.clock.nowMs + shutdown;
      replicas.leaving.push({ goneMs, count: left, requests: new Set(requests.splice(-left)) });
      replicas.terminating += left;
    }
    for (const request of requests) this.vacate(request);
  }

  private releaseDue(nowMs: number): void {
    const { replicas } = this;
    while (replicas.leaving.length > 0 && replicas.leaving[0].goneMs <= nowMs) {
      const [{ count, requests }] = replicas.leaving.splice(0, 1);
      replicas.terminating -= count;
      for (const request of requests) this.vacate(request);
    }
  }

  /** Withdraws up to `count` waiting replicas, and says how many there were. */
  private withdraw(count: number): number {
    const { waiting } = this.replicas;
    if (waiting.size === 0) return 0;
    const youngest = [...waiting].reverse().slice(0, count);
    for (const request of youngest) {
      waiting.delete(request);
      this.world.exchange.withdraw(request);
      this.world.occupancy?.dequeue(request);
      this.world.requests.close(request);
    }
    return youngest.length;
  }

  private indexOf(request: Request): number {
    return this.replicas.placed.findIndex((each) => each.request === request);
  }

  private vacate(request: Request): void {
    const { exchange, requests, occupancy } = this.world;
    occupancy?.leave(request);
    release(request);
    exchange.ended(request);
    requests.close(request);
  }

  private setLoad(replica: Placed, cpuMillis: number): void {
    if (cpuMillis === replica.loadMillis) return;
    this.world.meter.load(replica.request.node, cpuMillis - replica.loadMillis);
    replica.loadMillis = cpuMillis;
  }
}
