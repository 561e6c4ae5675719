import { bucketsFor, Gauge, NEVER, SECOND_MS, type State } from '@cloudtick/kernel';
import type { Series, ServiceReport, TargetReadings, Track } from '@cloudtick/protocol';
import type { RunSpec, Target } from '@cloudtick/scenario';
import type { World } from '../world.ts';
import { FluidQueue } from './fluid-queue.ts';
import { ReplicaSet } from './replica-set.ts';

const TRACKS = ['demand', 'capacity', 'replicas', 'backlog', 'overloaded'] as const;

type Totals = Omit<ServiceReport, 'target' | 'peakReplicas' | 'scaleUps' | 'scaleDowns' | 'elasticity' | 'latency'>;

/** One service: its demand, its replicas and the queue between them. */
export class SimulatedService {
  readonly replicas: ReplicaSet;
  private readonly queue: FluidQueue;
  private readonly target: Target;
  private readonly measureFromMs: number;
  private readonly gauges: Record<(typeof TRACKS)[number], Gauge>;
  private readonly status;

  constructor(
    state: State,
    world: World,
    { scenario, targets }: RunSpec,
    readonly index: number,
    private readonly demand: Series,
  ) {
    const { replica, timeout } = scenario.services[index];
    this.target = targets[index];
    this.measureFromMs = scenario.measureFrom;
    this.replicas = new ReplicaSet(state.part('replicas'), world, index, replica);
    this.queue = new FluidQueue(state.part('queue'), timeout);
    const gauges = TRACKS.map((name) => [name, new Gauge(state.part(`${name} gauge`), bucketsFor(targets.length))]);
    this.gauges = Object.fromEntries(gauges);
    this.status = state.keep('status', () => ({
      nextSample: 0,
      ended: false,
      /** The counts that have held since the queue's rates last changed. */
      replicas: 0,
      ready: 0,
      replicaMs: 0,
      readyMs: 0,
      peakReplicas: 0,
      scaleUps: 0,
      scaleDowns: 0,
      /** The totals at `measureFrom`, once it has come. */
      baseline: undefined as Totals | undefined,
    }));
  }

  get ended(): boolean {
    return this.status.ended;
  }

  get nextMs(): number {
    const { status, demand } = this;
    if (status.ended) return NEVER;
    const sampleMs = status.nextSample < demand.count ? demand.timeMs[status.nextSample] : demand.endMs;
    return Math.min(sampleMs, this.replicas.nextReadyMs, status.baseline ? NEVER : this.measureFromMs);
  }

  open(): void {
    this.replicas.open(this.target.initial);
  }

  scaleTo(count: number, nowMs: number): void {
    const { status, replicas } = this;
    if (status.ended || count === replicas.count) return;
    if (nowMs >= this.measureFromMs) status[count > replicas.count ? 'scaleUps' : 'scaleDowns']++;
    replicas.scaleTo(count);
  }

  /** Brings the service up to `nowMs`. Call it when something is due and after each change of replicas. */
  update(nowMs: number): void {
    const { status, demand, replicas, queue } = this;
    if (status.ended) return;
    while (status.nextSample < demand.count && demand.timeMs[status.nextSample] <= nowMs) status.nextSample++;
    status.ended = nowMs >= demand.endMs;
    if (status.ended) replicas.scaleTo(0);
    replicas.readyDue(nowMs);

    const elapsedMs = nowMs - queue.flow.sinceMs;
    status.replicaMs += status.replicas * elapsedMs;
    status.readyMs += status.ready * elapsedMs;
    if (status.baseline && elapsedMs > 0) status.peakReplicas = Math.max(status.peakReplicas, status.replicas);
    status.replicas = replicas.count;
    status.ready = replicas.ready;
    // The backlog moves in a straight line between updates; the timeline shows its larger end.
    this.gauges.backlog.set(queue.flow.sinceMs, Math.max(queue.backlogAt(queue.flow.sinceMs), queue.backlogAt(nowMs)));

    const rate = status.ended ? 0 : demand.value[status.nextSample - 1];
    const capacity = replicas.ready * this.target.capacity;
    queue.setRates(nowMs, rate, capacity);
    replicas.setUtilisation(capacity > 0 ? Math.min(1, rate / capacity) : 0);
    if (!status.baseline && nowMs >= this.measureFromMs) status.baseline = this.totals();
    this.sample(nowMs);
  }

  read(nowMs: number, readings: TargetReadings, row: number): void {
    const { queue, status } = this;
    readings.target[row] = this.index;
    readings.demandTotal[row] = queue.demandTotalAt(nowMs);
    readings.usageTotal[row] = queue.usageTotalAt(nowMs);
    readings.overloadedTotal[row] = queue.overloadedTotalAt(nowMs);
    readings.readyTotal[row] = status.readyMs + status.ready * (nowMs - queue.flow.sinceMs);
    readings.ready[row] = status.ready;
    readings.replicas[row] = status.replicas;
    readings.backlog[row] = queue.backlogAt(nowMs);
  }

  /** Call it after a last `update`. */
  report(): ServiceReport {
    const { peakReplicas, scaleUps, scaleDowns, baseline } = this.status;
    const totals = this.totals();
    for (const [name, before] of Object.entries(baseline ?? totals)) totals[name as keyof Totals] -= before;
    return { target: this.index, ...totals, peakReplicas, scaleUps, scaleDowns };
  }

  tracks(endMs: number): Track[] {
    return TRACKS.map((name) => ({ name, subject: this.target.name, ...this.gauges[name].finish(endMs) }));
  }

  private totals(): Totals {
    const { flow } = this.queue;
    return {
      requests: flow.demandTotal / SECOND_MS,
      overloadedRequests: flow.overloadedTotal / SECOND_MS,
      droppedRequests: flow.droppedTotal / SECOND_MS,
      replicaMs: this.status.replicaMs,
      measuredMs: flow.sinceMs,
      overloadedMs: flow.overloadedMs,
    };
  }

  private sample(nowMs: number): void {
    const { gauges, queue, status } = this;
    if (status.ended) {
      for (const name of TRACKS) gauges[name].set(nowMs, Number.NaN);
      return;
    }
    gauges.demand.set(nowMs, queue.flow.demand);
    gauges.capacity.set(nowMs, queue.flow.capacity);
    gauges.replicas.set(nowMs, status.replicas);
    gauges.overloaded.set(nowMs, queue.isOverloaded ? 1 : 0);
  }
}
