import { checkBooks, type Part, readResources, release } from '@cloudtick/capacity';
import { bucketsFor, EventQueue, Gauge, NOT_YET, type State, unboxed } from '@cloudtick/kernel';
import {
  DEFAULT_TAGS,
  hasTags,
  InstanceStatus,
  RequestKind,
  readTags,
  type TaskBatch,
  type Track,
} from '@cloudtick/protocol';
import type { RunSpec } from '@cloudtick/scenario';
import type { Tenant } from '../decisions.ts';
import { type Node, speedOf } from '../machines/machines.ts';
import { isTask, nodeIdOf, Phase, type Request } from '../requests.ts';
import { Event, type World } from '../world.ts';
import { Attempts, type Timetable } from './attempts.ts';
import { InstanceLog } from './instance-log.ts';
import { Intake } from './intake.ts';
import { JobGraph, type Launcher, type LiveTask } from './job-graph.ts';
import { type Setback, Tally, TOO_BIG, TURNED_AWAY } from './tally.ts';
import { hasTraits, readTraits } from './traits.ts';

/**
 * Runs task instances, from their arrival to their end, each at its exact time. A plain instance only takes
 * its cores for its run time; wherever more can happen to one, `attempts` takes over while it is placed.
 */
export class Jobs implements Tenant, Launcher, Timetable {
  readonly intake: Intake;
  readonly tally: Tally;
  readonly log: InstanceLog | undefined;
  private readonly graph: JobGraph;
  private readonly completions: EventQueue;
  private readonly queueLength: Gauge;
  private readonly kind: RequestKind;
  private readonly status;
  private attempts: Attempts | undefined;

  constructor(
    private readonly state: State,
    private readonly world: World,
    private readonly spec: RunSpec,
  ) {
    const { scenario, recordInstances, tasksSpanNodes } = spec;
    this.intake = new Intake(state.part('intake'), scenario.jobs !== undefined);
    this.tally = new Tally(state.part('tally'));
    this.log = recordInstances ? new InstanceLog(state.part('log'), world) : undefined;
    this.graph = new JobGraph(state.part('graph'), this.tally, this);
    this.completions = new EventQueue(state.part('completions'), (ids, count) =>
      checkBooks(world.requests.byId, ids, count),
    );
    this.queueLength = new Gauge(state.part('queue'), bucketsFor(scenario.datacenters.length));
    this.kind = tasksSpanNodes ? RequestKind.SPANNING_TASK : RequestKind.TASK;
    this.status = state.keep('status', () => ({ hasTraits: false }));
    const isFollowed = this.status.hasTraits || recordInstances || world.occupancy || scenario.jobs?.startup;
    this.attempts = isFollowed ? this.newAttempts() : undefined;
  }

  /** All batches have the same columns, so the first tells whether the tasks are plain. */
  supply(batch: TaskBatch): void {
    this.intake.supply(batch);
    if (!hasTraits(batch.tasks)) return;
    this.status.hasTraits = true;
    this.attempts ??= this.newAttempts();
  }

  get ended(): boolean {
    return this.intake.ended && this.tally.live === 0;
  }

  /** The next arrival or completion, or `limitMs` if that is sooner. */
  nextMs(limitMs: number): number {
    const arrivalMs = this.intake.nextMs;
    return this.completions.nextMs(Math.min(arrivalMs, limitMs));
  }

  /** Notes how long the queue is from `nowMs` on. */
  sample(nowMs: number): void {
    this.queueLength.set(nowMs, this.world.exchange.waitingTasks);
  }

  readonly completeDue = (nowMs: number): void => {
    const count = this.completions.takeDue(nowMs);
    const { due } = this.completions;
    const { byId } = this.world.requests;
    for (let index = 0; index < count; index++) {
      const request = byId[due[index]];
      // The event of an instance that was since stopped or moved is stale.
      if (request.endMs !== nowMs || request.phase < Phase.RUNNING) continue;
      if (this.attempts === undefined) this.complete(request);
      else this.wake(request, this.attempts, nowMs);
    }
  };

  /** Takes in the tasks that arrive now, as far as the batch in hand goes. */
  readonly admitDue = (nowMs: number): void => {
    const { intake } = this;
    const { batch } = intake;
    if (batch === undefined || intake.nextMs > nowMs) return;
    const isTagged = this.status.hasTraits || hasTags(batch.tasks);
    const isLinked = (batch.dependencies ?? batch.tasks.job ?? batch.tasks.instances) !== undefined;
    while (intake.nextMs <= nowMs) {
      this.admit(batch, intake.row, isTagged, isLinked, nowMs);
      intake.advance(batch);
    }
  };

  readonly launch = (request: Request, instances: number): Setback | undefined => {
    const { machines, requests } = this.world;
    if (!machines.couldHold(request)) return TOO_BIG;
    this.enqueue(request);
    for (let instance = 1; instance < instances; instance++) this.enqueue(requests.openSibling(request, instance));
    return undefined;
  };

  abandon(request: Request, instances: number): void {
    const { requests } = this.world;
    this.world.record(Event.TASK_REJECTED, request.owner, instances);
    for (let instance = 0; instance < instances; instance++)
      this.log?.neverRan(request, InstanceStatus.REJECTED, instance);
    requests.close(request);
  }

  holdUntil(request: Request, timeMs: number): void {
    request.phase = Phase.LAGGING;
    this.wakeAt(request, timeMs);
  }

  retry(request: Request): void {
    request.tags = { ...(request.tags ?? DEFAULT_TAGS), isRetry: true };
    this.enqueue(request);
  }

  readonly started = (request: Request): void => {
    this.world.record(Event.TASK_STARTED, request.owner, nodeIdOf(request));
    request.phase = Phase.RUNNING;
    if (this.attempts !== undefined) this.attempts.start(request);
    else {
      this.began(request);
      this.run(request, request.runtimeMs);
    }
  };

  readonly began = (request: Request): void => {
    if (request.firstStartMs !== NOT_YET) return;
    const { nowMs } = this.world.clock;
    request.firstStartMs = unboxed(nowMs);
    const task = this.graph.taskOf(request);
    if (task !== undefined) this.graph.instanceStarted(task, nowMs);
    else this.tally.started(nowMs - request.submitMs, 0);
  };

  readonly wakeAt = (request: Request, timeMs: number): void => {
    request.endMs = unboxed(timeMs);
    this.completions.add(timeMs, request.id);
  };

  move(request: Request, relocate: () => void): void {
    const { world } = this;
    if (this.attempts) this.attempts.move(request, relocate);
    else {
      const workLeftMs = (request.endMs - world.clock.nowMs) * speedOf(request);
      this.load(request, -1);
      relocate();
      this.run(request, workLeftMs);
    }
    world.record(Event.TASK_MOVED, request.owner, nodeIdOf(request));
  }

  preempt(request: Request): void {
    this.world.record(Event.TASK_STOPPED, request.owner, 0);
    this.tally.count('preemptions');
    if (this.attempts) this.attempts.preempt(request);
    else this.vacate(request);
    request.endMs = NOT_YET;
  }

  evict(request: Request): void {
    this.attempts?.evict(request);
  }

  reject(request: Request): void {
    this.world.record(Event.TASK_REJECTED, request.owner, 1);
    this.world.occupancy?.dequeue(request);
    this.log?.neverRan(request, InstanceStatus.REJECTED, request.instance);
    this.retire(request, TURNED_AWAY);
  }

  /** Logs the instances that the end of the run cuts short, and returns the timeline. */
  finish(endMs: number): Track[] {
    const { log, attempts, graph } = this;
    for (const request of log ? this.world.requests.byId : []) {
      const { phase, instance } = request;
      if (phase === Phase.FREE || !isTask(request)) continue;
      const attempt = phase === Phase.RUNNING ? attempts?.of(request) : undefined;
      if (attempt && attempt.startMs >= 0) log?.ran(request, attempt, InstanceStatus.RUNNING);
      else {
        const instances =
          phase === Phase.HELD || phase === Phase.LAGGING ? (graph.taskOf(request) as LiveTask).instancesLeft : 1;
        for (let index = 0; index < instances; index++)
          log?.neverRan(request, InstanceStatus.WAITING, instance + index);
      }
    }
    return [{ name: 'waitingTasks', subject: this.world.name, ...this.queueLength.finish(endMs) }];
  }

  private readonly enqueue = (request: Request): void => {
    const { machines, exchange, occupancy } = this.world;
    if (machines.isUnlimited) this.started(request);
    else exchange.submit(request);
    if (occupancy !== undefined) occupancy.queue(request);
  };

  private newAttempts(): Attempts {
    return new Attempts(this.state.part('attempts'), this.world, this.spec, this, this.tally, this.log);
  }

  private wake(request: Request, attempts: Attempts, nowMs: number): void {
    request.endMs = NOT_YET;
    if (request.phase === Phase.LAGGING) this.graph.resume(this.graph.taskOf(request) as LiveTask, nowMs);
    else attempts.due(request);
  }

  private readonly complete = (request: Request): void => {
    const { world } = this;
    world.record(Event.TASK_COMPLETED, request.owner, request.instance);
    this.vacate(request);
    if (!world.machines.isUnlimited) world.exchange.ended(request);
    this.retire(request);
  };

  private readonly admit = (
    batch: TaskBatch,
    row: number,
    isTagged: boolean,
    isLinked: boolean,
    nowMs: number,
  ): void => {
    const { tasks } = batch;
    const { requests } = this.world;
    const task = batch.first + row;
    const request = requests.open(this.kind, task, nowMs);
    request.runtimeMs = unboxed(tasks.runtimeMs[row]);
    request.estimateMs = unboxed((tasks.estimateMs ?? tasks.runtimeMs)[row]);
    readResources(tasks, row, request);
    if (isTagged) request.tags = this.status.hasTraits ? readTraits(tasks, row) : readTags(tasks, row);

    if (isLinked) {
      this.graph.add(request, tasks, row, this.intake.parents(batch), nowMs);
      return;
    }
    this.tally.submitted();
    const setback = this.launch(request, 1);
    if (setback === undefined) return;
    this.abandon(request, 1);
    this.tally.lost(setback, false);
  };

  private readonly run = (request: Request, workMs: number): void => {
    const speed = speedOf(request);
    this.wakeAt(request, this.world.clock.nowMs + Math.round(speed === 1 ? workMs : workMs / speed));
    this.load(request, 1);
  };

  private readonly vacate = (request: Request): void => {
    this.load(request, -1);
    release(request);
  };

  private readonly load = ({ node, parts, cpuMillis }: Request, sign: number): void => {
    if (parts === undefined) this.world.meter.load(node, sign * cpuMillis);
    else this.loadParts(parts, sign);
  };

  private loadParts(parts: Part<Node>[], sign: number): void {
    for (const { node, amounts } of parts) this.world.meter.load(node, sign * amounts.cpuMillis);
  }

  /** The instance is over for good. */
  readonly retire = (request: Request, setback?: Setback): void => {
    const { requests, clock } = this.world;
    const task = this.graph.taskOf(request);
    const startMs = request.firstStartMs;
    requests.close(request);
    if (task !== undefined) this.graph.instanceEnded(task, clock.nowMs, setback);
    else if (setback !== undefined) this.tally.lost(setback, startMs !== NOT_YET);
    else this.tally.completed(request.submitMs, startMs, clock.nowMs);
  };
}
