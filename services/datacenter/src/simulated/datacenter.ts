import { NEVER, unboxed } from '@cloudtick/kernel';
import {
  type Actor,
  type ActorContext,
  type Advance,
  addressOf,
  type Body,
  type Command,
  type Send,
  unexpected,
} from '@cloudtick/protocol';
import { DecisionApplier } from './decisions.ts';
import { Jobs } from './jobs/jobs.ts';
import { Services } from './services/services.ts';
import { Site } from './site/site.ts';
import { Event, World } from './world.ts';

/** A long stretch between ticks is reported in pieces, so that it can show progress and be saved. */
const INSTANTS_PER_ANSWER = 20_000;

/**
 * An exact discrete-event simulation of one datacenter. Asked to advance, it goes from instant to
 * instant. It stops whenever it needs decisions or more tasks, and goes on when they come.
 */
export class SimulatedDatacenter implements Actor {
  private readonly world: World;
  private readonly jobs: Jobs;
  private readonly services: Services;
  private readonly site: Site | undefined;
  private readonly decisions: DecisionApplier;
  private readonly toCoordinator: Send;
  private readonly toScheduler: Send;
  private readonly toFeed: Send;
  private readonly question: Body;
  private readonly hasJobs: boolean;
  /** Whether a scaler goes on sizing its pools after the work, until the scenario's `duration`. */
  private readonly outlastsWork: boolean;
  private readonly status;
  /** The Advance being answered. No snapshot is taken before the answer, so this is not state. */
  private readonly order = {
    untilMs: 0,
    runReachesMs: 0,
    commands: [] as Command[],
    instantsLeft: 0,
    admitting: false,
  };

  constructor(context: ActorContext) {
    const { state, spec, shard, channelTo } = context;
    this.world = new World(context);
    this.jobs = new Jobs(state.part('jobs'), this.world, spec);
    this.services = new Services(context, this.world);
    const { occupancy } = this.world;
    this.site = occupancy && new Site(context, this.world, occupancy, this.jobs, this.services);
    this.outlastsWork = spec.scenario.duration !== undefined && this.site?.isScaled === true;
    this.decisions = new DecisionApplier(this.world, this.jobs, this.services, this.site);
    this.toCoordinator = channelTo('coordinator');
    this.toScheduler = channelTo(addressOf('scheduler', shard));
    this.toFeed = channelTo(addressOf('feed', shard));
    this.question = { $case: 'changes', value: this.world.exchange.changes };
    this.hasJobs = spec.scenario.jobs !== undefined;
    this.status = state.keep('status', () => ({ opened: false, observedMs: 0 }));
  }

  readonly receive = (body: Body): void => {
    if (body.$case === 'decisions') this.decisions.apply(body.value);
    else if (body.$case === 'advance') {
      this.accept(body.value);
      if (!this.status.opened && this.open()) return;
    } else if (body.$case === 'taskBatch') this.jobs.supply(body.value);
    else if (body.$case === 'finish') {
      this.report(body.value.endMs);
      return;
    } else unexpected(body, 'datacenter');
    this.run();
  };

  private accept({ untilMs, runReachesMs, commands }: Advance): void {
    const { order } = this;
    order.untilMs = untilMs;
    order.runReachesMs = runReachesMs;
    order.commands = commands;
    order.instantsLeft = INSTANTS_PER_ANSWER;
  }

  /** The first VMs get their hosts before any work arrives. True if the scheduler has been asked for that. */
  private open(): boolean {
    const { machines, exchange } = this.world;
    this.status.opened = true;
    for (const node of machines.nodes) exchange.announce(node);
    this.site?.open();
    const mustAsk = exchange.dueMs(0) === 0;
    this.services.open();
    if (mustAsk) this.ask();
    return mustAsk;
  }

  private ask(): void {
    this.world.exchange.open(this.world.clock.nowMs);
    this.toScheduler(this.question);
  }

  /** At one instant the order is completions, faults, commands, arrivals, scheduling; and again while anything is due. */
  private readonly run = (): void => {
    const { jobs, services, order } = this;
    const { clock, exchange } = this.world;
    for (;;) {
      if (jobs.intake.needsBatch) {
        this.toFeed({ $case: 'tasksWanted', value: { row: jobs.intake.task } });
        return;
      }
      if (!order.admitting) {
        if (!this.goToNextInstant()) return;
        jobs.completeDue(clock.nowMs);
        this.site?.updateDue(clock.nowMs);
        services.updateDue(clock.nowMs);
        if (order.commands.length > 0 && clock.nowMs === this.status.observedMs) this.executeCommands();
      }
      jobs.admitDue(clock.nowMs);
      order.admitting = jobs.intake.needsBatch;
      if (!order.admitting && exchange.dueMs(clock.nowMs) === clock.nowMs) {
        this.ask();
        return;
      }
    }
  };

  /** Moves the clock on, or else answers the coordinator and returns false. */
  private readonly goToNextInstant = (): boolean => {
    const { jobs, services, site, order } = this;
    const { clock, exchange } = this.world;
    const workEnded = site === undefined ? jobs.ended && services.ended : this.hasClosed(site);
    const untilMs = workEnded ? Math.min(order.untilMs, order.runReachesMs) : order.untilMs;
    const commandMs = order.commands.length > 0 ? this.status.observedMs : NEVER;
    const limitMs = Math.min(untilMs, commandMs, services.nextMs, exchange.dueMs(clock.nowMs));
    const nextMs = jobs.nextMs(site === undefined ? limitMs : Math.min(limitMs, site.nextMs));
    if (nextMs >= untilMs) {
      // With nothing due ever again, what still waits will never start.
      if (workEnded || untilMs === NEVER) this.observe(clock.nowMs, true);
      else this.observe(untilMs, false);
      return false;
    }
    if (nextMs === clock.nowMs) return true;
    if (order.instantsLeft-- === 0) {
      this.observe(nextMs, false);
      return false;
    }
    this.moveClock(nextMs);
    return true;
  };

  private hasClosed(site: Site): boolean {
    const { jobs, services, status } = this;
    if (this.outlastsWork || !services.ended || !jobs.intake.ended) return false;
    if (!jobs.ended && !site.hasStalled(Math.max(this.world.clock.nowMs, status.observedMs))) return false;
    site.close();
    return true;
  }

  private readonly moveClock = (nowMs: number): void => {
    const { clock, meter } = this.world;
    this.jobs.sample(clock.nowMs);
    this.site?.advanceTo(nowMs);
    meter.advanceTo(nowMs);
    clock.nowMs = unboxed(nowMs);
  };

  private executeCommands(): void {
    for (const command of this.order.commands) if (!this.site?.execute(command)) this.services.execute(command);
    this.order.commands = [];
  }

  private observe(nowMs: number, workEnded: boolean): void {
    this.status.observedMs = nowMs;
    const { world, site } = this;
    const services = this.services.read(nowMs);
    this.toCoordinator({
      $case: 'observation',
      value: {
        nowMs,
        workEnded,
        targets: site?.read(nowMs, services) ?? services,
        nodes: site?.nodeView(),
        jobsEnded: this.jobs.tally.ended,
        jobsWaiting: world.exchange.waitingTasks,
        cost: world.meter.costAt(nowMs) + (site?.costAt(nowMs) ?? 0),
      },
    });
  }

  private report(endMs: number): void {
    const { world, jobs } = this;
    this.moveClock(endMs);
    // What ends at the run's last instant has completed.
    jobs.nextMs(endMs);
    jobs.completeDue(endMs);
    const services = this.services.finish(endMs);
    const totals = world.meter.totals(endMs);
    world.record(Event.TOTAL, Math.round(1000 * (totals.energyKwh ?? 0)), 0);
    const site = world.isLayered ? this.site?.finish(endMs) : undefined;
    const tracks = [...services.tracks, ...(site?.tracks ?? [])];
    if (!site && !world.machines.isUnlimited) tracks.push(world.meter.capacityTrack(world.name, endMs));
    if (this.hasJobs) tracks.push(...jobs.finish(endMs));
    if (this.hasJobs || !world.machines.isUnlimited) tracks.push(...world.meter.tracks(world.name, endMs));
    const datacenter = {
      digest: world.digest.toString(),
      jobs: jobs.tally.report(),
      services: services.reports,
      instances: jobs.log?.rows,
      pools: [],
      resources: [],
      ...totals,
      ...site?.report,
    };
    this.toCoordinator({ $case: 'report', value: { tracks, datacenter } });
  }
}
