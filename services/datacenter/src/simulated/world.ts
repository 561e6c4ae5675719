import { Digest } from '@cloudtick/kernel';
import type { ActorContext } from '@cloudtick/protocol';
import { Exchange } from './exchange.ts';
import { Machines } from './machines/machines.ts';
import { Meter } from './machines/meter.ts';
import { Requests } from './requests.ts';

/** What the jobs and the services of one datacenter share. */
export class World {
  readonly name: string;
  readonly clock;
  readonly digest: Digest;
  readonly requests: Requests;
  readonly exchange: Exchange;
  readonly machines: Machines;
  readonly meter: Meter;

  constructor({ spec, shard, state }: ActorContext) {
    const { datacenters, scheduler } = spec.scenario;
    const { name, hosts } = datacenters[shard];
    this.name = name;
    this.clock = state.keep('clock', () => ({ nowMs: 0 }));
    this.digest = new Digest(state.part('digest'));
    this.requests = new Requests(state.part('requests'));
    this.exchange = new Exchange(state.part('exchange'), scheduler.interval);
    this.machines = new Machines(state.part('machines'), hosts);
    this.meter = new Meter(state.part('meter'), hosts, datacenters.length);
  }

  /** Adds an event to the digest. `detail` is a node or a count. */
  record(event: Event, subject: number, detail: number): void {
    this.digest.add(this.clock.nowMs, subject, (detail << 4) | event);
  }
}

export enum Event {
  TASK_STARTED,
  TASK_COMPLETED,
  TASK_STOPPED,
  TASK_MOVED,
  TASK_REJECTED,
  SERVICE_SCALED,
  REPLICA_PLACED,
  REPLICAS_READY,
  TOTAL,
}
