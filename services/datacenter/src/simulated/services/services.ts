import { Heap, NEVER } from '@cloudtick/kernel';
import type { ActorContext, Command, ServiceReport, TargetReadings, Track } from '@cloudtick/protocol';
import type { Tenant } from '../decisions.ts';
import type { Request } from '../requests.ts';
import { Event, type World } from '../world.ts';
import { SimulatedService } from './service.ts';

/** The services of one datacenter, each updated when its next event is due. */
export class Services implements Tenant {
  /** By target number; those of other datacenters are missing. */
  private readonly byTarget: SimulatedService[] = [];
  private readonly all: SimulatedService[];
  private readonly events: Heap;
  private readonly agenda;
  private readonly readings: TargetReadings;

  constructor(
    context: ActorContext,
    private readonly world: World,
  ) {
    const { spec, shard } = context;
    const state = context.state.part('services');
    for (const index of spec.scenario.services.keys()) {
      if (spec.targets[index].shard !== shard) continue;
      this.byTarget[index] = new SimulatedService(state.part(index), world, context, index);
    }
    this.all = Object.values(this.byTarget);
    const count = this.all.length;
    this.events = new Heap(state.part('events'));
    this.agenda = state.keep('agenda', () => ({
      open: count,
      /** By target. An event at any other time is stale. */
      dueMs: new Float64Array(this.byTarget.length).fill(NEVER),
    }));
    this.readings = {
      count,
      target: new Int32Array(count),
      demandTotal: new Float64Array(count),
      usageTotal: new Float64Array(count),
      overloadedTotal: new Float64Array(count),
      readyTotal: new Float64Array(count),
      ready: new Int32Array(count),
      replicas: new Int32Array(count),
      backlog: new Float64Array(count),
      further: SimulatedService.furtherReadings(this.all),
    };
  }

  get ended(): boolean {
    return this.agenda.open === 0;
  }

  get nextMs(): number {
    return this.events.topKey;
  }

  open(): void {
    for (const service of this.all) {
      service.open();
      this.update(service);
    }
  }

  updateDue(nowMs: number): void {
    const { events, agenda } = this;
    while (events.topKey <= nowMs) {
      const target = events.pop();
      if (agenda.dueMs[target] === nowMs) this.update(this.byTarget[target]);
    }
  }

  execute({ target, replicas }: Command): void {
    const service = this.byTarget[target];
    service.scaleTo(replicas, this.world.clock.nowMs);
    this.update(service);
  }

  started(request: Request): void {
    const service = this.ownerOf(request);
    service.replicas.placed(request);
    this.update(service);
  }

  move(request: Request, relocate: () => void): void {
    this.ownerOf(request).replicas.move(request, relocate);
  }

  evict(request: Request): void {
    const service = this.ownerOf(request);
    service.replicas.evict(request);
    this.update(service);
  }

  read(nowMs: number): TargetReadings {
    const { all, readings } = this;
    for (let row = 0; row < all.length; row++) all[row].read(nowMs, readings, row);
    return readings;
  }

  finish(endMs: number): { reports: ServiceReport[]; tracks: Track[] } {
    const reports = this.all.map((service) => {
      service.update(endMs);
      const report = service.report();
      for (const total of [report.requests, report.overloadedRequests, report.droppedRequests]) {
        this.world.record(Event.TOTAL, Math.round(total), service.index);
      }
      return report;
    });
    return { reports, tracks: this.all.flatMap((service) => service.tracks(endMs)) };
  }

  private update(service: SimulatedService): void {
    if (service.ended) return;
    const { agenda } = this;
    service.update(this.world.clock.nowMs);
    if (service.ended) agenda.open--;
    const { nextMs } = service;
    if (nextMs !== agenda.dueMs[service.index] && nextMs !== NEVER) this.events.push(nextMs, service.index);
    agenda.dueMs[service.index] = nextMs;
  }

  private ownerOf(request: Request): SimulatedService {
    return this.byTarget[request.owner];
  }
}
