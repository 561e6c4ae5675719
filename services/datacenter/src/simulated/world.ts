import { Ledger } from '@cloudtick/capacity';
import { Digest } from '@cloudtick/kernel';
import type { ActorContext } from '@cloudtick/protocol';
import { Exchange } from './exchange.ts';
import { Machines } from './machines/machines.ts';
import { Meter } from './machines/meter.ts';
import { RequestTable } from './request-table.ts';

/** What the jobs and the services of one datacenter share. */
export class World {
  readonly name: string;
  readonly clock;
  readonly digest: Digest;
  readonly ledger: Ledger;
  readonly requests: RequestTable;
  readonly exchange: Exchange;
  readonly machines: Machines;
  readonly meter: Meter;

  constructor({ spec, shard, state }: ActorContext) {
    const { datacenters, scheduler } = spec.scenario;
    const { name, hosts } = datacenters[shard];
    this.name = name;
    this.clock = state.keep('clock', () => ({ nowMs: 0 }));
    this.digest = new Digest(state.part('digest'));
    this.ledger = new Ledger(state.part('ledger'));
    this.requests = new RequestTable(state.part('requests'), this.ledger);
    this.exchange = new Exchange(state.part('exchange'), this.requests, this.ledger, scheduler.interval);
    this.machines = new Machines(hosts, this.ledger);
    this.meter = new Meter(state.part('meter'), hosts, this.machines, datacenters.length);
  }

  /** Adds an event to the digest. `detail` is a node or a count. */
  record(event: Event, subject: number, detail: number): void {
    this.digest.add(this.clock.nowMs, subject, (detail << 4) | event);
  }
}

export const Event = {
  TASK_STARTED: 0,
  TASK_COMPLETED: 1,
  TASK_STOPPED: 2,
  TASK_MOVED: 3,
  TASK_REJECTED: 4,
  SERVICE_SCALED: 5,
  REPLICA_PLACED: 6,
  REPLICAS_READY: 7,
  TOTAL: 8,
} as const;
export type Event = (typeof Event)[keyof typeof Event];
