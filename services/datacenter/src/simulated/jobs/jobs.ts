import { CPU } from '@cloudtick/capacity';
import { bucketsFor, EventQueue, Gauge, type State } from '@cloudtick/kernel';
import { copyTags, InstanceStatus, RequestKind, type TaskBatch, type Track } from '@cloudtick/protocol';
import type { RunSpec } from '@cloudtick/scenario';
import type { Tenant } from '../decisions.ts';
import { Phase } from '../request-table.ts';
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

  completeDue(nowMs: number): void {
    const { completions, world } = this;
    const { rows } = world.requests;
    while (completions.isDue(nowMs)) {
      const request = completions.pop();
      // The event of an instance that was since stopped or moved is stale.
      if (rows.endMs[request] !== nowMs || rows.phase[request] !== Phase.RUNNING) continue;
      world.record(Event.TASK_COMPLETED, rows.owner[request], rows.instance[request]);
      this.log?.add(request, InstanceStatus.COMPLETED);
      this.vacate(request);
      if (!world.machines.isUnlimited) world.exchange.ended(request);
      this.retire(request);
    }
  }

  /** Takes in the tasks that arrive now, as far as the batch in hand goes. */
  admitDue(nowMs: number): void {
    const { intake } = this;
    for (let batch = intake.batch; batch && batch.tasks.submitMs[intake.row] <= nowMs; batch = intake.batch) {
      this.admit(batch, intake.row, nowMs);
      intake.advance(batch);
    }
  }

  launch(request: number, instances: number): Setback | undefined {
    const { machines, requests } = this.world;
    const spans = this.kind === RequestKind.SPANNING_TASK;
    if (!machines.couldHold(request) && !(spans && machines.couldHoldSpread(request))) return TOO_BIG;
    this.submit(request);
    for (let instance = 1; instance < instances; instance++) this.submit(requests.openSibling(request, instance));
    return undefined;
  }

  abandon(request: number, instances: number): void {
    const { requests } = this.world;
    this.world.record(Event.TASK_REJECTED, requests.rows.owner[request], instances);
    for (let instance = 0; instance < instances; instance++) this.log?.add(request, InstanceStatus.REJECTED, instance);
    requests.close(request);
  }

  started(request: number): void {
    const { world } = this;
    const { rows } = world.requests;
    const { nowMs } = world.clock;
    const task = rows.owner[request];
    world.record(Event.TASK_STARTED, task, world.ledger.nodeOf(request));
    rows.phase[request] = Phase.RUNNING;
    rows.startMs[request] = nowMs;
    if (Number.isNaN(rows.firstStartMs[request])) {
      rows.firstStartMs[request] = nowMs;
      if (this.graph.has(task)) this.graph.instanceStarted(task, nowMs);
      else this.tally.started(nowMs - rows.submitMs[request], 0);
    }
    this.run(request, rows.runtimeMs[request]);
  }

  move(request: number, relocate: () => void): void {
    const { world } = this;
    const { rows } = world.requests;
    const workLeftMs = (rows.endMs[request] - world.clock.nowMs) * world.machines.speedOf(request);
    this.log?.add(request, InstanceStatus.INTERRUPTED);
    this.load(request, -1);
    relocate();
    world.record(Event.TASK_MOVED, rows.owner[request], world.ledger.nodeOf(request));
    rows.startMs[request] = world.clock.nowMs;
    this.run(request, workLeftMs);
  }

  preempt(request: number): void {
    const { world } = this;
    world.record(Event.TASK_STOPPED, world.requests.rows.owner[request], 0);
    this.log?.add(request, InstanceStatus.INTERRUPTED);
    this.tally.preempted();
    this.vacate(request);
  }

  reject(request: number): void {
    this.world.record(Event.TASK_REJECTED, this.world.requests.rows.owner[request], 1);
    this.log?.add(request, InstanceStatus.REJECTED);
    this.retire(request, TURNED_AWAY);
  }

  /** Logs the instances that the end of the run cuts short, and returns the timeline. */
  finish(endMs: number): Track[] {
    const { rows } = this.world.requests;
    for (let request = 0; this.log && request < rows.count; request++) {
      if (rows.phase[request] === Phase.FREE || rows.kind[request] !== this.kind) continue;
      const status = rows.phase[request] === Phase.RUNNING ? InstanceStatus.RUNNING : InstanceStatus.WAITING;
      this.log.add(request, status);
    }
    return [{ name: 'waitingTasks', subject: this.world.name, ...this.queueLength.finish(endMs) }];
  }

  private admit(batch: TaskBatch, row: number, nowMs: number): void {
    const { tasks } = batch;
    const { requests, ledger } = this.world;
    const { rows } = requests;
    const task = batch.first + row;
    const request = requests.open(this.kind, task, nowMs);
    rows.runtimeMs[request] = tasks.runtimeMs[row];
    rows.estimateMs[request] = (tasks.estimateMs ?? tasks.runtimeMs)[row];
    copyTags(tasks, row, rows, request, rows.kind.length);
    ledger.setRequest(request, tasks, row);

    if (batch.dependencies || tasks.job || tasks.instances) {
      this.graph.add(task, request, tasks, row, this.intake.parents(batch), nowMs);
      return;
    }
    this.tally.submitted();
    const setback = this.launch(request, 1);
    if (!setback) return;
    this.abandon(request, 1);
    this.tally.lost(setback, false);
  }

  private submit(request: number): void {
    if (this.world.machines.isUnlimited) this.started(request);
    else this.world.exchange.submit(request);
  }

  private run(request: number, workMs: number): void {
    const { machines, requests, clock } = this.world;
    const speed = machines.speedOf(request);
    const endMs = clock.nowMs + Math.floor(workMs / speed + 0.5);
    requests.rows.endMs[request] = endMs;
    this.completions.add(endMs, request);
    this.load(request, 1);
  }

  private vacate(request: number): void {
    const { machines, ledger, requests } = this.world;
    this.load(request, -1);
    requests.rows.endMs[request] = Number.NaN;
    if (!machines.isUnlimited) ledger.release(request);
  }

  private load(request: number, sign: number): void {
    const { ledger, meter } = this.world;
    const parts = ledger.partsOf(request);
    if (parts) for (const { node, amounts } of parts) meter.load(node, amounts[CPU], sign);
    else meter.load(ledger.nodeOf(request), ledger.need(request, CPU), sign);
  }

  /** The instance is over for good. */
  private retire(request: number, setback?: Setback): void {
    const { requests, clock } = this.world;
    const { rows } = requests;
    const task = rows.owner[request];
    const startMs = rows.firstStartMs[request];
    requests.close(request);
    if (this.graph.has(task)) this.graph.instanceEnded(task, clock.nowMs, setback);
    else if (setback) this.tally.lost(setback, !Number.isNaN(startMs));
    else this.tally.completed(rows.submitMs[request], startMs, clock.nowMs);
  }
}
