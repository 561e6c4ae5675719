import { release } from '@cloudtick/capacity';
import { drawAt, SECOND_MS, type State, streamKey } from '@cloudtick/kernel';
import { InstanceStatus } from '@cloudtick/protocol';
import type { RunSpec } from '@cloudtick/scenario';
import { MOST_USAGE_OFFSET, meanShare } from '@cloudtick/scenario/usage';
import type { HostMeter } from '../machines/host-meter.ts';
import { speedOf } from '../machines/machines.ts';
import { NOT_YET, type Request } from '../requests.ts';
import { Event, type World } from '../world.ts';
import type { InstanceLog } from './instance-log.ts';
import { FAILED, OUT_OF_RESTARTS, type Setback, type Tally } from './tally.ts';
import { profileOf, traitsOf } from './traits.ts';

/** An instance's present try at running. Work is in ms on a node of speed 1. */
export interface Attempt {
  /** The instance that it is of, as request ids are used again. */
  owner: number;
  instance: number;
  /** From 1. A move goes on with the same attempt. */
  number: number;
  failures: number;
  restarts: number;
  /** The draw that shifts its usage profile. */
  usageOffset: number;
  /** How much work it does before it ends, and whether it then fails. */
  workMs: number;
  fails: boolean;
  /** When it began on its present nodes, or NaN while it is pending; the work done by then; and its CPU use from then on. */
  startMs: number;
  doneMs: number;
  cpuMillis: number;
  cpuSlope: number;
}

/** What attempts need of the jobs. */
export interface Timetable {
  began(request: Request): void;
  wakeAt(request: Request, timeMs: number): void;
  submit(request: Request): void;
  retire(request: Request, setback?: Setback): void;
}

/** Runs instances that may be slow to start, use less than they ask for, fail, lose their machine or be logged. */
export class Attempts {
  /** By request id. */
  private readonly attempts: Attempt[];
  private readonly retries: number;
  private readonly restarts: number;
  private readonly startupMs: number;
  private readonly usageKey: number;
  private readonly failureKey: number;

  constructor(
    state: State,
    private readonly world: World,
    { scenario }: RunSpec,
    private readonly timetable: Timetable,
    private readonly tally: Tally,
    private readonly log: InstanceLog | undefined,
  ) {
    this.attempts = state.keep('attempts', (): Attempt[] => []);
    this.retries = scenario.jobs?.retries ?? 0;
    this.restarts = scenario.jobs?.restarts ?? 0;
    this.startupMs = scenario.jobs?.startup ?? 0;
    this.usageKey = streamKey(world.seed, `usage in ${world.name}`);
    this.failureKey = streamKey(world.seed, `job failures in ${world.name}`);
  }

  of(request: Request): Attempt {
    return this.attempts[request.id];
  }

  /** The request has been given its room. */
  start(request: Request): void {
    const { attempts } = this;
    const { id, owner, instance, runtimeMs } = request;
    while (attempts.length <= id) attempts.push(blankAttempt());
    const attempt = attempts[id];
    // An instance can lose its machine before it has begun, and that restart counts too.
    if (attempt.owner !== owner || attempt.instance !== instance) attempt.restarts = 0;
    attempt.owner = owner;
    attempt.instance = instance;
    if (request.firstStartMs === NOT_YET) {
      attempt.number = attempt.failures = 0;
      attempt.usageOffset = MOST_USAGE_OFFSET * (2 * drawAt(this.usageKey, owner, instance) - 1);
    }
    // The draw goes by the failures so far, so that every policy meets the same ones however it preempts.
    const chance = instance === 0 ? traitsOf(request).failureRate : 0;
    const draw = chance > 0 ? drawAt(this.failureKey, owner, attempt.failures) : 1;
    attempt.number++;
    attempt.fails = draw < chance;
    attempt.workMs = attempt.fails ? SECOND_MS * Math.floor(((draw / chance) * runtimeMs) / SECOND_MS) : runtimeMs;
    attempt.doneMs = 0;
    this.settle(request, this.startupMs);
  }

  /** The request's hosts and container are up, or it has done its work. */
  due(request: Request): void {
    const attempt = this.of(request);
    if (Number.isNaN(attempt.startMs)) {
      this.run(request, attempt);
      return;
    }
    this.world.record(attempt.fails ? Event.TASK_FAILED : Event.TASK_COMPLETED, request.owner, request.instance);
    this.end(request, attempt.fails ? InstanceStatus.FAILED : InstanceStatus.COMPLETED);
    if (!attempt.fails) this.timetable.retire(request);
    else if (++attempt.failures > this.retries) this.timetable.retire(request, FAILED);
    else {
      this.tally.count('retries');
      this.timetable.submit(request);
    }
  }

  move(request: Request, relocate: () => void): void {
    const pendingMs = Number.isNaN(this.of(request).startMs) ? request.endMs - this.world.clock.nowMs : 0;
    this.halt(request, InstanceStatus.MOVED);
    relocate();
    this.settle(request, Math.min(pendingMs, this.startupMs));
  }

  preempt(request: Request): void {
    this.halt(request, InstanceStatus.INTERRUPTED);
    release(request);
    this.world.occupancy?.queue(request);
  }

  evict(request: Request): void {
    this.world.record(Event.TASK_STOPPED, request.owner, 1);
    this.end(request, InstanceStatus.INTERRUPTED);
    this.tally.count('evictions');
    if (++this.of(request).restarts > this.restarts) this.timetable.retire(request, OUT_OF_RESTARTS);
    else this.timetable.submit(request);
  }

  private settle(request: Request, startupMs: number): void {
    const { occupancy, clock } = this.world;
    const attempt = this.of(request);
    const upMs = (occupancy?.enter(request) ?? clock.nowMs) + startupMs;
    attempt.startMs = Number.NaN;
    if (upMs > clock.nowMs) this.timetable.wakeAt(request, upMs);
    else this.run(request, attempt);
  }

  private run(request: Request, attempt: Attempt): void {
    const { nowMs } = this.world.clock;
    const profile = profileOf(request);
    const { cpuMillis, runtimeMs } = request;
    const speed = speedOf(request);
    attempt.startMs = nowMs;
    attempt.cpuMillis = Math.round(traitsOf(request).cpuShare * cpuMillis);
    attempt.cpuSlope = 0;
    if (profile && runtimeMs > 0) {
      // Where a ramp is clipped at the whole request, the straight line with the same end and mean stands in for it.
      const last = Math.min(1, profile.cpu[1] + attempt.usageOffset);
      const first = 2 * meanShare(profile.cpu, attempt.usageOffset, 0, 1) - last;
      const perWorkMs = (cpuMillis * (last - first)) / runtimeMs;
      attempt.cpuMillis = cpuMillis * first + perWorkMs * attempt.doneMs;
      attempt.cpuSlope = perWorkMs * speed;
    }
    this.load(request, attempt.cpuMillis, attempt.cpuSlope);
    this.log?.began(request);
    this.timetable.began(request);
    this.timetable.wakeAt(request, nowMs + Math.max(0, Math.floor((attempt.workMs - attempt.doneMs) / speed + 0.5)));
  }

  /** Stops it on its present nodes, which it still holds. */
  private halt(request: Request, status: InstanceStatus): void {
    const attempt = this.of(request);
    const ranMs = this.world.clock.nowMs - attempt.startMs;
    if (ranMs >= 0) {
      this.log?.ran(request, attempt, status);
      this.load(request, -(attempt.cpuMillis + attempt.cpuSlope * ranMs), -attempt.cpuSlope);
      attempt.doneMs += ranMs * speedOf(request);
    }
    request.endMs = NOT_YET;
    this.world.occupancy?.leave(request);
  }

  private end(request: Request, status: InstanceStatus): void {
    const { machines, exchange } = this.world;
    this.halt(request, status);
    release(request);
    if (!machines.isUnlimited) exchange.ended(request);
  }

  /** Only generated jobs ramp, and they always have a HostMeter. */
  private load({ node, parts, cpuMillis: whole }: Request, cpuMillis: number, slope: number): void {
    const meter = this.world.meter as HostMeter;
    if (parts === undefined) meter.load(node, cpuMillis, slope);
    else {
      for (const { node: partNode, amounts } of parts) {
        meter.load(partNode, (cpuMillis * amounts.cpuMillis) / whole, (slope * amounts.cpuMillis) / whole);
      }
    }
  }
}

function blankAttempt(): Attempt {
  return {
    owner: -1,
    instance: 0,
    number: 0,
    failures: 0,
    restarts: 0,
    usageOffset: 0,
    workMs: 0,
    fails: false,
    startMs: Number.NaN,
    doneMs: 0,
    cpuMillis: 0,
    cpuSlope: 0,
  };
}
