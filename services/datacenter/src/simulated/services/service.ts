import { bucketsFor, Gauge, NEVER, SECOND_MS, type State } from '@cloudtick/kernel';
import type { RunSetup, Series, ServiceReport, TargetReadings, Track } from '@cloudtick/protocol';
import { demandKey, metricKey, roundUp, type Target } from '@cloudtick/scenario';
import type { World } from '../world.ts';
import { ElasticityMeter } from './elasticity.ts';
import { FluidQueue } from './fluid-queue.ts';
import { LatencyMeter } from './latency.ts';
import { WorstOverloads } from './overloads.ts';
import { ReplicaSet } from './replica-set.ts';
import { seriesTotal } from './series-total.ts';

const TRACKS = ['demand', 'capacity', 'replicas', 'ready', 'needed', 'backlog', 'overloaded'] as const;

type Gauges = Record<(typeof TRACKS)[number], Gauge> & { latency?: Gauge; cost?: Gauge };
type Totals = Pick<
  ServiceReport,
  'requests' | 'overloadedRequests' | 'droppedRequests' | 'replicaMs' | 'measuredMs' | 'overloadedMs'
>;

/** One service: its demand, its replicas and the queue between them. */
export class SimulatedService {
  readonly replicas: ReplicaSet;
  private readonly demand: Series;
  private readonly queue: FluidQueue;
  private readonly latency: LatencyMeter | undefined;
  private readonly elasticity: ElasticityMeter;
  private readonly overloads: WorstOverloads;
  private readonly namedTotals: ((nowMs: number) => number)[];
  private readonly target: Target;
  private readonly pricePerHour: number;
  private readonly measureFromMs: number;
  private readonly gauges: Gauges;
  private readonly status;

  constructor(
    state: State,
    world: World,
    { spec: { scenario, targets }, series }: RunSetup,
    readonly index: number,
  ) {
    const service = scenario.services[index];
    const { serviceTime, pricePerHour } = service.replica;
    this.target = targets[index];
    this.demand = series[demandKey(index)];
    this.pricePerHour = pricePerHour ?? 0;
    this.measureFromMs = scenario.measureFrom;
    this.replicas = new ReplicaSet(state.part('replicas'), world, index, service.replica);
    this.queue = new FluidQueue(state.part('queue'), service.timeout);
    this.latency = serviceTime
      ? new LatencyMeter(state.part('latency'), this.queue, service, serviceTime, this.demand.stepMs)
      : undefined;
    this.elasticity = new ElasticityMeter(state.part('elasticity'));
    this.overloads = new WorstOverloads(state.part('overloads'));
    this.namedTotals = Object.keys(service.metrics ?? {}).map((name) =>
      seriesTotal(state.part(`metric ${name}`), series[metricKey(index, name)]),
    );
    const names = [...TRACKS, ...(serviceTime ? ['latency'] : []), ...(pricePerHour === undefined ? [] : ['cost'])];
    const gauges = names.map((name) => [name, new Gauge(state.part(`${name} gauge`), bucketsFor(targets.length))]);
    this.gauges = Object.fromEntries(gauges);
    this.status = state.keep('status', () => ({
      nextSample: 0,
      ended: false,
      /** The counts that have held since the queue's rates last changed. */
      replicas: 0,
      ready: 0,
      needed: 0,
      unplaced: 0,
      /** With those that are terminating. */
      paid: 0,
      replicaMs: 0,
      readyMs: 0,
      /** The demand that a scaler can see, as a rate and as totals. */
      shown: 0,
      shownTotal: 0,
      shownOverloadedTotal: 0,
      unplacedMs: 0,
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
    const { status, demand, replicas, queue, target } = this;
    if (status.ended) return;
    while (status.nextSample < demand.count && demand.timeMs[status.nextSample] <= nowMs) status.nextSample++;
    status.ended = nowMs >= demand.endMs;
    if (status.ended) replicas.close();
    replicas.readyDue(nowMs);
    if (nowMs > queue.flow.sinceMs) this.account(nowMs);

    const rate = status.ended ? 0 : demand.value[status.nextSample - 1];
    const capacity = replicas.ready * target.capacity;
    queue.setRates(nowMs, rate, capacity, status.baseline && this.latency);
    this.latency?.open();
    status.replicas = replicas.count;
    status.ready = replicas.ready;
    status.unplaced = replicas.unplaced ?? 0;
    status.paid = replicas.count + replicas.terminating;
    status.needed = roundUp(rate / target.capacity);
    // Throttled replicas show only the CPU that they get. With none at all, a gateway sees what waits.
    status.shown = target.unit === 'cores' && capacity > 0 ? Math.min(rate, capacity) : rate;
    replicas.setUtilisation(capacity > 0 ? Math.min(1, rate / capacity) : 0);
    if (!status.baseline && nowMs >= this.measureFromMs) status.baseline = this.totals();
    this.sample(nowMs);
  }

  read(nowMs: number, readings: TargetReadings, row: number): void {
    const { queue, status, namedTotals } = this;
    const elapsedMs = nowMs - queue.flow.sinceMs;
    const shown = status.shown * elapsedMs;
    readings.target[row] = this.index;
    readings.demandTotal[row] = status.shownTotal + shown;
    readings.usageTotal[row] = queue.usageTotalAt(nowMs);
    readings.overloadedTotal[row] = status.shownOverloadedTotal + (queue.isOverloaded ? shown : 0);
    readings.readyTotal[row] = status.readyMs + status.ready * elapsedMs;
    readings.ready[row] = status.ready;
    readings.replicas[row] = status.replicas;
    readings.backlog[row] = queue.backlogAt(nowMs);
    const { further } = readings;
    if (!further) return;
    further.latencyTotal[row] = this.latency?.totalAt(nowMs) ?? Number.NaN;
    for (let column = 0; column < namedTotals.length; column++)
      further.namedTotal[column][row] = namedTotals[column](nowMs);
  }

  /** Room for what `services` have to tell beyond the usual readings, if they have anything. */
  static furtherReadings(services: readonly SimulatedService[]): TargetReadings['further'] {
    const count = services.length;
    const columns = services.reduce((most, { namedTotals }) => Math.max(most, namedTotals.length), 0);
    if (columns === 0 && !services.some(({ latency }) => latency)) return undefined;
    const column = () => new Float64Array(count);
    return { count, latencyTotal: column(), namedTotal: Array.from({ length: columns }, column) };
  }

  /** Call it after a last `update`. */
  report(): ServiceReport {
    const { peakReplicas, scaleUps, scaleDowns, unplacedMs, baseline } = this.status;
    const totals = this.totals();
    for (const [name, before] of Object.entries(baseline ?? totals)) totals[name as keyof Totals] -= before;
    const elasticity = this.elasticity.totals;
    return {
      target: this.index,
      ...totals,
      peakReplicas,
      scaleUps,
      scaleDowns,
      unplacedMs: this.replicas.unplaced === undefined ? undefined : unplacedMs,
      elasticity,
      overloads: this.overloads.worst,
      latency: this.latency?.report(),
    };
  }

  tracks(endMs: number): Track[] {
    return Object.entries(this.gauges).map(([name, gauge]) => ({
      name,
      subject: this.target.name,
      ...gauge.finish(endMs),
    }));
  }

  /** Adds up the time since the queue's rates last changed. */
  private account(nowMs: number): void {
    const { status, queue, gauges } = this;
    const { sinceMs, backlog, demand, capacity } = queue.flow;
    const elapsedMs = nowMs - sinceMs;
    status.replicaMs += status.paid * elapsedMs;
    status.readyMs += status.ready * elapsedMs;
    status.shownTotal += status.shown * elapsedMs;
    if (queue.isOverloaded) status.shownOverloadedTotal += status.shown * elapsedMs;
    if (status.baseline) {
      status.peakReplicas = Math.max(status.peakReplicas, status.replicas);
      if (status.unplaced > 0) status.unplacedMs += elapsedMs;
      this.elasticity.held(elapsedMs, status.needed, status.ready);
      if (queue.isOverloaded) this.overloads.add(sinceMs, nowMs, demand, capacity);
    }
    // The backlog changes between updates; the timeline shows its larger end.
    gauges.backlog.set(sinceMs, Math.max(backlog / SECOND_MS, queue.backlogAt(nowMs)));
    if (this.latency) gauges.latency?.set(sinceMs, this.latency.close(nowMs));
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
      for (const gauge of Object.values(gauges)) gauge.set(nowMs, Number.NaN);
      return;
    }
    gauges.demand.set(nowMs, queue.flow.demand);
    gauges.capacity.set(nowMs, queue.flow.capacity);
    gauges.replicas.set(nowMs, status.replicas);
    gauges.ready.set(nowMs, status.ready);
    gauges.needed.set(nowMs, status.needed);
    gauges.overloaded.set(nowMs, queue.isOverloaded ? 1 : 0);
    gauges.cost?.set(nowMs, status.paid * this.pricePerHour);
  }
}
