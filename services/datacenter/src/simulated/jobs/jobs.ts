import { readResources, release } from '@cloudtick/capacity';
import { bucketsFor, EventQueue, Gauge, type State, unboxed } from '@cloudtick/kernel';
import { hasTags, InstanceStatus, RequestKind, readTags, type TaskBatch, type Track } from '@cloudtick/protocol';
import type { RunSpec } from '@cloudtick/scenario';
import type { Tenant } from '../decisions.ts';
import { speedOf } from '../machines/machines.ts';
import { isTask, NOT_YET, nodeIdOf, Phase, type Request } from '../requests.ts';
import { Event, type World } from '../world.ts';
import { InstanceLog } from './instance-log.ts';
import { Intake } from './intake.ts';
import { JobGraph, type Launcher } from './job-graph.ts';
import { type Setback, Tally, TOO_BIG, TURNED_AWAY } from './tally.ts';

/** Runs task instances, from their arrival to their end, each at its exact time. */
export class Jobs implements Tenant, Launcher {
  readonly intake: Intake;
  readonly tally: Tally;
  readonly log: InstanceLog | undefined;
  private readonly graph: JobGraph;
  private readonly completions: EventQueue;
  private readonly queueLength: Gauge;
  private readonly kind: RequestKind;
  private readonly due: Request[] = [];

  constructor(
    state: State,
    private readonly world: World,
    { scenario, recordInstances, tasksSpanNodes }: RunSpec,
  ) {
    this.intake = new Intake(state.part('intake'), scenario.jobs !== undefined);
    this.tally = new Tally(state.part('tally'));
    this.log = recordInstances ? new InstanceLog(state.part('log'), world) : undefined;
    this.graph = new JobGraph(state.part('graph'), this.tally, this);
    this.completions = new EventQueue(state.part('completions'));
    this.queueLength = new Gauge(state.part('queue'), bucketsFor(scenario.datacenters.length));
    this.kind = tasksSpanNodes ? RequestKind.SPANNING_TASK : RequestKind.TASK;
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
    const { world, due } = this;
    const count = this.gatherDue(nowMs);
    for (let index = 0; index < count; index++) {
      const request = due[index];
      if (request.phase !== Phase.RUNNING) continue;
      world.record(Event.TASK_COMPLETED, request.owner, request.instance);
      this.log?.add(request, InstanceStatus.COMPLETED);
      this.vacate(request);
      if (!world.machines.isUnlimited) world.exchange.ended(request);
      this.retire(request);
    }
  };

  /** Takes in the tasks that arrive now, as far as the batch in hand goes. */
  readonly admitDue = (nowMs: number): void => {
    const { intake } = this;
    const { batch } = intake;
    if (batch === undefined) return;
    const isTagged = hasTags(batch.tasks);
    while (intake.nextMs <= nowMs) {
      this.admit(batch, intake.row, isTagged, nowMs);
      intake.advance(batch);
    }
  };

  readonly launch = (request: Request, instances: number): Setback | undefined => {
    const { machines, requests } = this.world;
    const spans = this.kind === RequestKind.SPANNING_TASK;
    if (!machines.couldHold(request) && !(spans && machines.couldHoldSpread(request))) return TOO_BIG;
    this.submit(request);
    for (let instance = 1; instance < instances; instance++) this.submit(requests.openSibling(request, instance));
    return undefined;
  };

  abandon(request: Request, instances: number): void {
    const { requests } = this.world;
    this.world.record(Event.TASK_REJECTED, request.owner, instances);
    for (let instance = 0; instance < instances; instance++) this.log?.add(request, InstanceStatus.REJECTED, instance);
    requests.close(request);
  }

  readonly started = (request: Request): void => {
    const { world } = this;
    const { nowMs } = world.clock;
    const task = request.owner;
    world.record(Event.TASK_STARTED, task, nodeIdOf(request));
    request.phase = Phase.RUNNING;
    if (request.firstStartMs === NOT_YET) {
      request.firstStartMs = unboxed(nowMs);
      if (this.graph.has(task)) this.graph.instanceStarted(task, nowMs);
      else this.tally.started(nowMs - request.submitMs, 0);
    }
    this.run(request, request.runtimeMs);
  };

  move(request: Request, relocate: () => void): void {
    const { world } = this;
    const workLeftMs = (request.endMs - world.clock.nowMs) * speedOf(request);
    this.log?.add(request, InstanceStatus.INTERRUPTED);
    this.load(request, -1);
    relocate();
    world.record(Event.TASK_MOVED, request.owner, nodeIdOf(request));
    this.run(request, workLeftMs);
  }

  preempt(request: Request): void {
    const { world } = this;
    world.record(Event.TASK_STOPPED, request.owner, 0);
    this.log?.add(request, InstanceStatus.INTERRUPTED);
    this.tally.preempted();
    this.vacate(request);
  }

  reject(request: Request): void {
    this.world.record(Event.TASK_REJECTED, request.owner, 1);
    this.log?.add(request, InstanceStatus.REJECTED);
    this.retire(request, TURNED_AWAY);
  }

  /** Logs the instances that the end of the run cuts short, and returns the timeline. */
  finish(endMs: number): Track[] {
    for (const request of this.log ? this.world.requests.byId : []) {
      if (request.phase === Phase.FREE || !isTask(request)) continue;
      const status = request.phase === Phase.RUNNING ? InstanceStatus.RUNNING : InstanceStatus.WAITING;
      this.log?.add(request, status);
    }
    return [{ name: 'waitingTasks', subject: this.world.name, ...this.queueLength.finish(endMs) }];
  }

  /**
   * Puts the instances that end now into `due`. Their records have left the cache since they started,
   * and a loop that only looks at them lets the processor fetch them all at once.
   */
  private readonly gatherDue = (nowMs: number): number => {
    const { completions, due } = this;
    const { byId } = this.world.requests;
    let count = 0;
    while (completions.isDue(nowMs)) due[count++] = byId[completions.pop()];
    let kept = 0;
    for (let index = 0; index < count; index++) {
      const request = due[index];
      // The event of an instance that was since stopped or moved is stale.
      if (request.endMs === nowMs && request.phase === Phase.RUNNING) due[kept++] = request;
    }
    return kept;
  };

  private readonly admit = (batch: TaskBatch, row: number, isTagged: boolean, nowMs: number): void => {
    const { tasks } = batch;
    const { requests } = this.world;
    const task = batch.first + row;
    const request = requests.open(this.kind, task, nowMs);
    request.runtimeMs = unboxed(tasks.runtimeMs[row]);
    request.estimateMs = unboxed((tasks.estimateMs ?? tasks.runtimeMs)[row]);
    readResources(tasks, row, request);
    if (isTagged) request.tags = readTags(tasks, row);

    if (batch.dependencies || tasks.job || tasks.instances) {
      this.graph.add(task, request, tasks, row, this.intake.parents(batch), nowMs);
      return;
    }
    this.tally.submitted();
    const setback = this.launch(request, 1);
    if (!setback) return;
    this.abandon(request, 1);
    this.tally.lost(setback, false);
  };

  private submit(request: Request): void {
    if (this.world.machines.isUnlimited) this.started(request);
    else this.world.exchange.submit(request);
  }

  private readonly run = (request: Request, workMs: number): void => {
    const { clock } = this.world;
    const speed = speedOf(request);
    const endMs = clock.nowMs + Math.floor(workMs / speed + 0.5);
    request.endMs = unboxed(endMs);
    this.completions.add(endMs, request.id);
    this.log?.started(request);
    this.load(request, 1);
  };

  private readonly vacate = (request: Request): void => {
    this.load(request, -1);
    release(request);
  };

  private readonly load = ({ node, parts, cpuMillis }: Request, sign: number): void => {
    const { meter } = this.world;
    if (parts === undefined) meter.load(node, sign * cpuMillis);
    else for (const part of parts) meter.load(part.node, sign * part.amounts.cpuMillis);
  };

  /** The instance is over for good. */
  private readonly retire = (request: Request, setback?: Setback): void => {
    const { requests, clock } = this.world;
    const task = request.owner;
    const startMs = request.firstStartMs;
    requests.close(request);
    if (this.graph.has(task)) this.graph.instanceEnded(task, clock.nowMs, setback);
    else if (setback) this.tally.lost(setback, startMs !== NOT_YET);
    else this.tally.completed(request.submitMs, startMs, clock.nowMs);
  };
}
