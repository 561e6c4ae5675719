import { release } from '@cloudtick/capacity';
import { drawAt, NOT_YET, SECOND_MS, type State, streamKey, unboxed } from '@cloudtick/kernel';
import { InstanceStatus } from '@cloudtick/protocol';
import type { RunSpec } from '@cloudtick/scenario';
import { meanShare } from '@cloudtick/scenario/usage';
import type { HostMeter } from '../machines/host-meter.ts';
import { speedOf } from '../machines/machines.ts';
import type { Request } from '../requests.ts';
import { Event, type World } from '../world.ts';
import type { InstanceLog } from './instance-log.ts';
import { FAILED, OUT_OF_RESTARTS, type Setback, type Tally } from './tally.ts';
import { profileOf, traitsOf } from './traits.ts';
import { usageKeyOf, usageOffsetOf } from './usage-offset.ts';

/**
 * An instance's present try at running. Work is in ms on a node of speed 1. What is fractional is worked out again
 * when needed, because V8 keeps each fraction of a record in a place of its own, which is then out of the cache.
 */
export interface Attempt {
  /** The instance that it is of, as request ids are used again. */
  owner: number;
  instance: number;
  /** From 1. A move goes on with the same attempt. */
  number: number;
  failures: number;
  restarts: number;
  /** How much work it does before it ends, and whether it then fails. */
  workMs: number;
  fails: boolean;
  /** When it began on its present nodes, or NOT_YET while it is pending; and the work done by then. */
  startMs: number;
  doneMs: number;
}

/** What attempts need of the jobs. */
export interface Timetable {
  began(request: Request): void;
  wakeAt(request: Request, timeMs: number): void;
  retry(request: Request): void;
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
    this.usageKey = usageKeyOf(world);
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
    if (request.firstStartMs === NOT_YET) attempt.number = attempt.failures = 0;
    // The draw goes by the failures so far, so that every policy meets the same ones however it preempts.
    const chance = instance === 0 ? traitsOf(request).failureRate : 0;
    const draw = chance > 0 ? drawAt(this.failureKey, owner, attempt.failures) : 1;
    attempt.number++;
    attempt.fails = draw < chance;
    attempt.workMs = unboxed(
      attempt.fails ? SECOND_MS * Math.floor(((draw / chance) * runtimeMs) / SECOND_MS) : runtimeMs,
    );
    attempt.doneMs = 0;
    this.settle(request, this.startupMs);
  }

  /** The request's hosts and container are up, or it has done its work. */
  due(request: Request): void {
    const attempt = this.of(request);
    if (attempt.startMs === NOT_YET) {
      this.run(request, attempt);
      return;
    }
    this.world.record(attempt.fails ? Event.TASK_FAILED : Event.TASK_COMPLETED, request.owner, request.instance);
    this.end(request, attempt.fails ? InstanceStatus.FAILED : InstanceStatus.COMPLETED);
    if (!attempt.fails) this.timetable.retire(request);
    else if (++attempt.failures > this.retries) this.timetable.retire(request, FAILED);
    else {
      this.tally.count('retries');
      this.timetable.retry(request);
    }
  }

  move(request: Request, relocate: () => void): void {
    const pendingMs = this.of(request).startMs === NOT_YET ? request.endMs - this.world.clock.nowMs : 0;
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
    else this.timetable.retry(request);
  }

  private settle(request: Request, startupMs: number): void {
    const { occupancy, clock } = this.world;
    const attempt = this.of(request);
    const upMs = (occupancy?.enter(request) ?? clock.nowMs) + startupMs;
    attempt.startMs = NOT_YET;
    if (upMs > clock.nowMs) this.timetable.wakeAt(request, upMs);
    else this.run(request, attempt);
  }

  private run(request: Request, attempt: Attempt): void {
    const { nowMs } = this.world.clock;
    attempt.startMs = unboxed(nowMs);
    this.load(request, attempt, 1);
    this.log?.began(request);
    this.timetable.began(request);
    this.timetable.wakeAt(
      request,
      nowMs + Math.max(0, Math.floor((attempt.workMs - attempt.doneMs) / speedOf(request) + 0.5)),
    );
  }

  /** Stops it on its present nodes, which it still holds. */
  private halt(request: Request, status: InstanceStatus): void {
    const attempt = this.of(request);
    if (attempt.startMs !== NOT_YET) {
      this.log?.ran(request, attempt, status);
      this.load(request, attempt, -1);
      if (status === InstanceStatus.MOVED)
        attempt.doneMs += (this.world.clock.nowMs - attempt.startMs) * speedOf(request);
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

  /** Puts its CPU use as of now on the meter, or takes it off. */
  private load(request: Request, { startMs, doneMs }: Attempt, sign: number): void {
    const { node, parts, cpuMillis: whole, runtimeMs } = request;
    const profile = profileOf(request);
    let cpuMillis: number;
    let slope = 0;
    if (profile && runtimeMs > 0) {
      // Where a ramp is clipped at the whole request, the straight line with the same end and mean stands in for it.
      const offset = usageOffsetOf(request, this.usageKey);
      const last = Math.min(1, profile.cpu[1] + offset);
      const first = 2 * meanShare(profile.cpu, offset, 0, 1) - last;
      const perWorkMs = (sign * whole * (last - first)) / runtimeMs;
      slope = perWorkMs * speedOf(request);
      cpuMillis = sign * whole * first + perWorkMs * doneMs + slope * (this.world.clock.nowMs - startMs);
    } else cpuMillis = sign * Math.round(traitsOf(request).cpuShare * whole);
    // Only generated jobs ramp, and they always have a HostMeter.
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
    workMs: 0,
    fails: false,
    startMs: NOT_YET,
    doneMs: 0,
  };
}
