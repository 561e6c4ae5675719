import {
  type Actor,
  type ActorContext,
  type Advance,
  type Body,
  type Command,
  type Send,
  type TargetReadings,
  unexpected,
} from '@cloudtick/protocol';
import type { Reading } from '@cloudtick/protocol/provider';
import { SimulatedDatacenter } from '../simulated/datacenter.ts';

/** One real target, or the recording of one. */
export interface Cloud {
  /** Acts on the command, and answers with a reading after `nowMs` and no later than `untilMs`; with none at the end. */
  advance(nowMs: number, untilMs: number, command: Command | undefined): Promise<Reading | undefined>;
  /** Ends the run even before the handover. */
  readonly signal?: AbortSignal;
}

/** Where the past ends and the cloud takes over. */
export interface Handover {
  timeMs: number;
  demand: number;
  replicas: number;
  ready: number;
}

/**
 * The datacenter of a live run, which has one target. Up to the handover it simulates the target's
 * past demand at full speed, which warms the predictor and the policy just as a simulation would.
 * From then on it adds readings to the same totals. What a reading lacks keeps its last value.
 */
export class ObservedDatacenter implements Actor {
  private readonly past: Actor;
  private readonly toCoordinator: Send;
  private readonly capacity: number;
  private readonly known: Handover;
  /** Absent until the handover. */
  private targets: TargetReadings | undefined;
  private hasEnded = false;

  constructor(
    context: ActorContext,
    handover: Handover,
    private readonly cloud: Cloud,
  ) {
    this.known = { ...handover };
    this.capacity = context.spec.targets[0].capacity;
    this.toCoordinator = context.channelTo('coordinator');
    this.past = new SimulatedDatacenter({
      ...context,
      channelTo: (receiver) => (receiver === 'coordinator' ? this.relay : context.channelTo(receiver)),
    });
  }

  receive(body: Body): void | Promise<void> {
    if (body.$case === 'finish') return this.toCoordinator({ $case: 'report', value: { tracks: [] } });
    if (body.$case !== 'advance') unexpected(body, 'datacenter');
    if (this.targets) return this.advance(body.value, this.targets);
    const untilMs = Math.min(body.value.untilMs, this.known.timeMs);
    return this.past.receive({ $case: 'advance', value: { ...body.value, untilMs } }, 'coordinator');
  }

  private readonly relay: Send = (body) => {
    if (body.$case === 'observation' && this.cloud.signal?.aborted) {
      this.hasEnded = true;
      this.targets = body.value.targets;
      this.known.timeMs = body.value.nowMs;
    } else if (body.$case === 'observation' && body.value.nowMs === this.known.timeMs) {
      const { count, target, demandTotal, usageTotal, overloadedTotal, readyTotal, ready, replicas } =
        body.value.targets;
      const backlog = new Float64Array(count);
      this.targets = { count, target, demandTotal, usageTotal, overloadedTotal, readyTotal, ready, replicas, backlog };
    }
    this.toCoordinator(body);
  };

  private async advance({ untilMs, commands }: Advance, targets: TargetReadings): Promise<void> {
    const { known } = this;
    const reading = this.hasEnded ? undefined : await this.cloud.advance(known.timeMs, untilMs, commands.at(-1));
    this.hasEnded = !reading;
    if (reading) {
      const { timeMs, demand = known.demand, replicas = known.replicas } = reading;
      // Replicas that are being shut down may still count as ready.
      const ready = Math.min(reading.ready ?? known.ready, replicas);
      const elapsedMs = timeMs - known.timeMs;
      const capacity = ready * this.capacity;
      targets.demandTotal[0] += demand * elapsedMs;
      targets.usageTotal[0] += Math.min(demand, capacity) * elapsedMs;
      if (demand > capacity) targets.overloadedTotal[0] += demand * elapsedMs;
      targets.readyTotal[0] += ready * elapsedMs;
      targets.ready[0] = ready;
      targets.replicas[0] = replicas;
      Object.assign(known, { timeMs, demand, replicas, ready });
    }
    const observation = { nowMs: known.timeMs, workEnded: this.hasEnded, targets, jobsEnded: 0 };
    this.toCoordinator({ $case: 'observation', value: observation });
  }
}
