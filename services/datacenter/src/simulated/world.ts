import { Digest } from '@cloudtick/kernel';
import type { ActorContext } from '@cloudtick/protocol';
import { type Datacenter, hasMachines } from '@cloudtick/scenario';
import { hourlyPrice } from '@cloudtick/scenario/vms';
import { Exchange } from './exchange.ts';
import { HostMeter } from './machines/host-meter.ts';
import { Machines } from './machines/machines.ts';
import { Meter } from './machines/meter.ts';
import { Occupancy } from './machines/occupancy.ts';
import { Requests } from './requests.ts';

/** What the jobs, the services and the machines of one datacenter share. */
export class World {
  readonly name: string;
  readonly seed: number;
  readonly datacenter: Datacenter;
  readonly clock;
  readonly digest: Digest;
  readonly requests: Requests;
  readonly exchange: Exchange;
  readonly machines: Machines;
  readonly meter: Meter;
  /** Whether there is more to it than hosts that are always on, with linear power and steady use. */
  readonly isLayered: boolean;
  /** Only if it is, or if instances are recorded: plain hosts pay nothing for the layers that they leave out. */
  readonly occupancy: Occupancy | undefined;

  constructor(context: ActorContext) {
    const { spec, shard, state } = context;
    const { datacenters, scheduler, seed, jobs } = spec.scenario;
    const datacenter = datacenters[shard];
    const { hosts, vms, carbon } = datacenter;
    this.name = datacenter.name;
    this.seed = seed;
    this.datacenter = datacenter;
    this.clock = state.keep('clock', () => ({ nowMs: 0 }));
    this.digest = new Digest(state.part('digest'));
    this.requests = new Requests(state.part('requests'));
    this.exchange = new Exchange(state.part('exchange'), scheduler.interval, scheduler.qos !== undefined);
    this.machines = new Machines(state.part('machines'), datacenter);
    this.isLayered =
      vms.length > 0 ||
      (carbon ?? jobs?.generate) !== undefined ||
      hosts.some(({ powerOff, failures, power }) => powerOff ?? failures ?? power?.watts);
    const keepsLedger =
      spec.recordInstances &&
      (hosts.some(({ power }) => power) || [...hosts, ...vms].some((group) => hourlyPrice(group) !== undefined));
    const hostMeter =
      this.isLayered || keepsLedger ? new HostMeter(state.part('meter'), this.machines, context) : undefined;
    this.meter = hostMeter ?? new Meter(state.part('meter'), hosts, datacenters.length);
    this.occupancy =
      hostMeter && hasMachines(datacenter)
        ? new Occupancy(state.part('occupancy'), this, datacenter, hostMeter, keepsLedger)
        : undefined;
  }

  /** Adds an event to the digest. `detail` is a node or a count. */
  record(event: Event, subject: number, detail: number): void {
    this.digest.add(this.clock.nowMs, subject, (detail << 4) | event);
  }
}

/** There is room for sixteen. */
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
  TASK_FAILED,
  NODE_CHANGED,
  POOL_SCALED,
  VM_PLACED,
}
