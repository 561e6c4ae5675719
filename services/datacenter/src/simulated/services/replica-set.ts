import { type Resources, release, resources } from '@cloudtick/capacity';
import { NEVER, type State } from '@cloudtick/kernel';
import { RequestKind } from '@cloudtick/protocol';
import type { Service } from '@cloudtick/scenario';
import { nodeIdOf, Phase, type Request } from '../requests.ts';
import { Event, type World } from '../world.ts';

/** One service's replicas: waiting for room, starting, or ready. */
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
      /** Oldest first, like the lists of requests. So the first `ready` of `placed` are the ready ones. */
      starting: [] as { readyMs: number; count: number }[],
      waiting: new Set<Request>(),
      placed: [] as Request[],
      /** The CPU that the meter counts for each of `placed`. */
      loads: [] as number[],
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

  get nextReadyMs(): number {
    const { starting } = this.replicas;
    return starting.length > 0 ? starting[0].readyMs : NEVER;
  }

  open(initial: number): void {
    this.replicas.warm = initial;
    this.scaleTo(initial);
  }

  /** Scaling in is immediate, and takes the youngest first: those waiting, then those starting. */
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
    replicas.placed.push(request);
    replicas.loads.push(0);
    this.boot(1);
  }

  move(request: Request, relocate: () => void): void {
    const { meter } = this.world;
    const load = this.replicas.loads[this.replicas.placed.indexOf(request)];
    meter.load(request.node, -load);
    relocate();
    meter.load(request.node, load);
    this.world.record(Event.REPLICA_PLACED, this.target, nodeIdOf(request));
  }

  readyDue(nowMs: number): void {
    const { replicas } = this;
    while (this.nextReadyMs <= nowMs) {
      replicas.ready += replicas.starting[0].count;
      replicas.starting.shift();
      this.world.record(Event.REPLICAS_READY, this.target, replicas.ready);
    }
  }

  /** Has each ready replica use this share of the CPU that it reserves. */
  setUtilisation(share: number): void {
    const { placed, ready } = this.replicas;
    for (let index = 0; index < ready && index < placed.length; index++) {
      this.setLoad(index, Math.round(share * placed[index].cpuMillis));
    }
  }

  private add(count: number): void {
    if (!this.needs) {
      this.boot(count);
      return;
    }
    const { requests, exchange, clock } = this.world;
    for (let added = 0; added < count; added++) {
      const request = requests.open(RequestKind.REPLICA, this.target, clock.nowMs);
      request.estimateMs = NEVER;
      Object.assign(request, this.needs);
      exchange.submit(request);
      this.replicas.waiting.add(request);
    }
  }

  private boot(count: number): void {
    const { replicas } = this;
    const { nowMs } = this.world.clock;
    const isWarm = nowMs === 0 && replicas.ready < replicas.warm;
    const readyMs = nowMs + this.replica.startup;
    const youngest = replicas.starting.at(-1);
    if (isWarm) replicas.ready += count;
    else if (youngest?.readyMs === readyMs) youngest.count += count;
    else replicas.starting.push({ readyMs, count });
  }

  private remove(count: number): void {
    const { replicas } = this;
    let left = count - this.withdraw(count);
    for (let evicted = 0; this.needs && evicted < left; evicted++) this.evictYoungest();
    for (let cohort = replicas.starting.at(-1); cohort && left > 0; cohort = replicas.starting.at(-1)) {
      const cancelled = Math.min(left, cohort.count);
      left -= cancelled;
      cohort.count -= cancelled;
      if (cohort.count === 0) replicas.starting.pop();
    }
    replicas.ready -= left;
  }

  /** Withdraws up to `count` waiting replicas, and says how many there were. */
  private withdraw(count: number): number {
    const { waiting } = this.replicas;
    if (waiting.size === 0) return 0;
    const youngest = [...waiting].reverse().slice(0, count);
    for (const request of youngest) {
      waiting.delete(request);
      this.world.exchange.withdraw(request);
      this.world.requests.close(request);
    }
    return youngest.length;
  }

  private evictYoungest(): void {
    const { placed, loads } = this.replicas;
    const { exchange, requests } = this.world;
    this.setLoad(placed.length - 1, 0);
    loads.pop();
    const request = placed.pop() as Request;
    release(request);
    exchange.ended(request);
    requests.close(request);
  }

  private setLoad(index: number, cpuMillis: number): void {
    const { placed, loads } = this.replicas;
    this.world.meter.load(placed[index].node, cpuMillis - loads[index]);
    loads[index] = cpuMillis;
  }
}
