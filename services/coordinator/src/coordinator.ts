import { NEVER } from '@cloudtick/kernel';
import {
  type Actor,
  type ActorContext,
  type Address,
  addressOf,
  type Body,
  type Command,
  type Forecast,
  type Forecasts,
  type Observation,
  type Planned,
  type Report,
  type ScalingDecision,
  type Send,
  unexpected,
} from '@cloudtick/protocol';
import { castOf } from './cast.ts';

/**
 * The clock. Each Step is one turn of the MAPE loop, read from top to bottom here: monitor, analyze,
 * plan, execute. Actors with nothing due are left out, and the next tick is the earliest wake.
 */
export class Coordinator implements Actor {
  private readonly toConductor: Send;
  private readonly toPredictor: Send;
  private readonly toScaler: Send;
  private readonly toDatacenters: Send[];
  private readonly shardOf: Map<Address, number>;
  private readonly cast: Address[];
  private readonly clock;
  private readonly record;
  private readonly durationMs: number;
  private answersDue = 0;
  private readonly reports = new Map<Address, Report>();

  constructor(
    private readonly context: ActorContext,
    /** Takes each decision as it is made, in place of the Outcome: for a run that never ends. */
    private readonly onDecision?: (decision: ScalingDecision) => void,
  ) {
    const { spec, state, channelTo } = context;
    const addresses = spec.scenario.datacenters.map((_, shard) => addressOf('datacenter', shard));
    this.cast = castOf(spec).filter((address) => address !== 'coordinator');
    this.toConductor = channelTo('conductor');
    this.toPredictor = channelTo('predictor');
    this.toScaler = channelTo('scaler');
    this.toDatacenters = addresses.map(channelTo);
    this.shardOf = new Map(addresses.map((address, shard) => [address, shard]));
    this.durationMs = spec.scenario.duration ?? NEVER;
    this.clock = state.keep('clock', () => ({
      ticks: 0,
      /** The time of the last tick. */
      nowMs: 0,
      // Every actor is woken at time 0, and says then when it is next due.
      predictorWakeMs: this.cast.includes('predictor') ? 0 : NEVER,
      scalerWakeMs: this.cast.includes('scaler') ? 0 : NEVER,
      /** Set once all work has ended. */
      endMs: NEVER,
      /** Whether the datacenters are part of the way to the next tick. */
      underWay: false,
    }));
    this.record = state.keep('record', () => ({
      observations: [] as Observation[],
      commands: addresses.map((): Command[] => []),
      /** Those that the scaler has yet to see. */
      forecasts: [] as Forecast[],
      decisions: [] as ScalingDecision[],
    }));
  }

  receive(body: Body, sender: Address): void {
    if (body.$case === 'step') this.monitor();
    else if (body.$case === 'observation') this.observed(body.value, sender);
    else if (body.$case === 'forecasts') this.forecast(body.value);
    else if (body.$case === 'planned') this.execute(body.value);
    else if (body.$case === 'report') this.reported(body.value, sender);
    else unexpected(body, 'coordinator');
  }

  private get nextTickMs(): number {
    const { predictorWakeMs, scalerWakeMs, endMs } = this.clock;
    return Math.min(predictorWakeMs, scalerWakeMs, endMs, this.durationMs);
  }

  /** Sends the last tick's commands, and has every datacenter run up to the next tick. */
  private monitor(): void {
    const { clock, record, toDatacenters } = this;
    const untilMs = this.nextTickMs;
    const runReachesMs = this.durationMs === NEVER && clock.endMs === NEVER ? clock.nowMs : untilMs;
    for (let shard = 0; shard < toDatacenters.length; shard++) {
      if (clock.underWay && hasArrived(record.observations[shard], untilMs)) continue;
      const commands = record.commands[shard];
      if (commands.length > 0) record.commands[shard] = [];
      this.answersDue++;
      toDatacenters[shard]({ $case: 'advance', value: { untilMs, runReachesMs, commands } });
    }
  }

  private observed(observation: Observation, sender: Address): void {
    const { clock } = this;
    const { observations } = this.record;
    observations[this.shardOf.get(sender) as number] = observation;
    if (--this.answersDue > 0) return;

    const tickMs = this.nextTickMs;
    clock.underWay = !observations.every((each) => hasArrived(each, tickMs));
    if (clock.underWay) this.rest();
    else if (tickMs === Math.min(clock.endMs, this.durationMs) && tickMs !== NEVER) this.finish(tickMs);
    else if (observations.every(({ workEnded }) => workEnded)) this.windDown();
    else {
      clock.ticks++;
      clock.nowMs = tickMs;
      this.analyze();
    }
  }

  private analyze(): void {
    const { nowMs, predictorWakeMs } = this.clock;
    if (predictorWakeMs > nowMs) this.plan();
    else this.toPredictor({ $case: 'analyze', value: { nowMs, observations: this.record.observations } });
  }

  private forecast({ forecasts, wakeMs }: Forecasts): void {
    this.clock.predictorWakeMs = this.checkedWake(wakeMs, 'predictor');
    for (const forecast of forecasts) this.record.forecasts.push(forecast);
    this.plan();
  }

  private plan(): void {
    const { nowMs, scalerWakeMs } = this.clock;
    const { observations, forecasts } = this.record;
    if (scalerWakeMs > nowMs) this.rest();
    else this.toScaler({ $case: 'plan', value: { nowMs, observations, forecasts } });
  }

  /** The commands travel with the next Advance, and take effect at this tick's instant. */
  private execute({ decisions, wakeMs }: Planned): void {
    const { record } = this;
    this.clock.scalerWakeMs = this.checkedWake(wakeMs, 'scaler');
    if (record.forecasts.length > 0) record.forecasts = [];
    for (const decision of decisions) {
      if (this.onDecision) this.onDecision(decision);
      else record.decisions.push(decision);
      const { target, from, to } = decision;
      if (to !== from)
        record.commands[this.context.spec.targets[target].shard].push({ target, replicas: to, vms: decision.vms });
    }
    this.rest();
  }

  /** Every question has its answer, so the conductor may now save, pause or stop the run. */
  private rest(): void {
    let nowMs = NEVER;
    let jobsEnded = 0;
    const { observations } = this.record;
    for (const observation of observations) {
      if (!observation.workEnded) nowMs = Math.min(nowMs, observation.nowMs);
      jobsEnded += observation.jobsEnded;
    }
    const nextMs = this.nextTickMs;
    this.toConductor({ $case: 'stepped', value: { nowMs: Math.min(nowMs, nextMs), jobsEnded, nextMs, observations } });
  }

  /** Datacenters whose work ended early stay on until the last one's has, or for the run's duration. */
  private windDown(): void {
    const { clock } = this;
    const lastMs = Math.max(clock.nowMs, ...this.record.observations.map(({ nowMs }) => nowMs));
    clock.endMs = this.durationMs === NEVER ? lastMs : this.durationMs;
    clock.predictorWakeMs = NEVER;
    clock.scalerWakeMs = NEVER;
    this.rest();
  }

  private finish(endMs: number): void {
    this.clock.nowMs = endMs;
    for (const address of this.cast) this.context.channelTo(address)({ $case: 'finish', value: { endMs } });
  }

  private reported(report: Report, sender: Address): void {
    const { clock, record, cast } = this;
    this.reports.set(sender, report);
    if (this.reports.size < cast.length) return;
    const reports = Object.fromEntries(cast.map((address) => [address, this.reports.get(address) as Report]));
    const outcome = { endMs: clock.nowMs, ticks: clock.ticks, decisions: record.decisions, reports };
    const jobsEnded = record.observations.reduce((sum, each) => sum + each.jobsEnded, 0);
    this.toConductor({
      $case: 'stepped',
      value: { nowMs: clock.nowMs, jobsEnded, nextMs: NEVER, outcome, observations: record.observations },
    });
  }

  private checkedWake(wakeMs: number, actor: string): number {
    if (wakeMs > this.clock.nowMs) return Math.ceil(wakeMs);
    throw new Error(`At ${this.clock.nowMs} ms the ${actor} asked to wake at ${wakeMs} ms, which is not later.`);
  }
}

function hasArrived({ nowMs, workEnded }: Observation, tickMs: number): boolean {
  return workEnded || nowMs >= tickMs;
}
