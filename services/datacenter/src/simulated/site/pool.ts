import { bucketsFor, Gauge, HOUR_MS, type State } from '@cloudtick/kernel';
import type { PoolReport, TargetReadings, Track } from '@cloudtick/protocol';
import type { RunSpec } from '@cloudtick/scenario';
import { hourlyPrice, type VmPool } from '@cloudtick/scenario/vms';
import type { Node } from '../machines/machines.ts';
import type { GroupLoad } from '../machines/occupancy.ts';
import type { Request } from '../requests.ts';

export enum VmState {
  /** For a host with room. */
  WAITING,
  PENDING,
  RUNNING,
  /** Being removed: its tasks may finish, and it takes no more. */
  DRAINING,
  /** The same, but because the cloud is taking it back. */
  NOTICED,
  TERMINATING,
  GONE,
}

export interface Vm {
  /** Counted over the datacenter, and over the pool. */
  id: number;
  ordinal: number;
  pool: number;
  state: VmState;
  /** Its room on a host; none in a cloud. */
  request: Request | undefined;
  /** From its placement on. */
  node: Node | undefined;
  placedMs: number;
  /** When a spot VM is taken back. */
  doomMs: number;
}

const TRACKS = ['demand', 'capacity', 'replicas'] as const;

/** One pool's VMs, what they cost, and its load as a scaler sees it. */
export class Pool {
  readonly books;
  readonly name: string;
  private readonly totals;
  private readonly gauges: Gauge[];

  constructor(
    state: State,
    readonly config: VmPool,
    /** Its number among the node groups, and among the run's targets. */
    readonly group: number,
    readonly target: number,
    private readonly load: GroupLoad,
    { targets }: RunSpec,
  ) {
    this.name = targets[target].name;
    this.gauges = TRACKS.map((name) => new Gauge(state.part(name), bucketsFor(targets.length)));
    this.books = state.keep('books', () => ({
      /** Those that count towards its size, oldest first: waiting, pending and running. */
      members: new Set<Vm>(),
      /** All that are placed and not yet gone. */
      billed: new Set<Vm>(),
      /** Nodes that its gone VMs have left free. */
      places: [] as Node[],
      launched: 0,
      interruptions: 0,
      scaleUps: 0,
      scaleDowns: 0,
    }));
    this.totals = state.keep('totals', () => ({
      sinceMs: 0,
      demand: 0,
      usage: 0,
      overloaded: 0,
      readyMs: 0,
      vmMs: 0,
      /** What rounding up has added to the bills of the VMs that are gone. */
      roundedMs: 0,
      peakVms: 0,
    }));
  }

  get isScaled(): boolean {
    return this.config.scaler.policy !== 'static';
  }

  /** In millicores x ms. */
  get capacityTotal(): number {
    return this.totals.vmMs * this.config.cpu;
  }

  /** Accounts for the time up to `nowMs`, before anything changes there. */
  advanceTo(nowMs: number): void {
    const { totals, gauges, books } = this;
    if (nowMs === totals.sinceMs) return;
    gauges[0].set(totals.sinceMs, this.demand);
    gauges[1].set(totals.sinceMs, this.capacity);
    gauges[2].set(totals.sinceMs, books.members.size);
    totals.peakVms = Math.max(totals.peakVms, books.billed.size);
    const elapsedMs = nowMs - totals.sinceMs;
    totals.demand += this.demand * elapsedMs;
    totals.usage += this.usage * elapsedMs;
    totals.overloaded += this.overloaded * elapsedMs;
    totals.readyMs += this.load.openNodes * elapsedMs;
    totals.vmMs += books.billed.size * elapsedMs;
    totals.sinceMs = nowMs;
  }

  stopBilling(vm: Vm, nowMs: number): void {
    this.books.billed.delete(vm);
    this.totals.roundedMs += this.roundingOf(nowMs - vm.placedMs);
  }

  costAt(nowMs: number): number {
    const { vmMs, roundedMs, sinceMs } = this.totals;
    return (
      ((hourlyPrice(this.config) ?? 0) * (vmMs + roundedMs + this.books.billed.size * (nowMs - sinceMs))) / HOUR_MS
    );
  }

  read(nowMs: number, readings: TargetReadings, row: number): void {
    const { totals, load } = this;
    const elapsedMs = nowMs - totals.sinceMs;
    readings.target[row] = this.target;
    readings.demandTotal[row] = totals.demand + this.demand * elapsedMs;
    readings.usageTotal[row] = totals.usage + this.usage * elapsedMs;
    readings.overloadedTotal[row] = totals.overloaded + this.overloaded * elapsedMs;
    readings.readyTotal[row] = totals.readyMs + load.openNodes * elapsedMs;
    readings.ready[row] = load.openNodes;
    readings.replicas[row] = this.books.members.size;
    readings.backlog[row] = load.waiting;
  }

  /** Bills the VMs that the end of the run finds still there. */
  finish(endMs: number): { report: PoolReport; tracks: Track[] } {
    const { billed, launched, interruptions, scaleUps, scaleDowns } = this.books;
    for (const vm of billed) this.stopBilling(vm, endMs);
    const { name, config } = this;
    const { vmMs, peakVms } = this.totals;
    const cost = hourlyPrice(config) === undefined ? undefined : this.costAt(endMs);
    const { policy } = config.scaler;
    return {
      report: { name, policy, vmMs, peakVms, cost, launched, interruptions, scaleUps, scaleDowns },
      tracks: TRACKS.map((track, index) => ({ name: track, subject: name, ...this.gauges[index].finish(endMs) })),
    };
  }

  /** Cores that running and waiting work asks for. */
  private get demand(): number {
    return (this.load.held.cpuMillis + this.load.waitingMillis) / 1000;
  }

  private get capacity(): number {
    return (this.load.openNodes * this.config.cpu) / 1000;
  }

  private get usage(): number {
    return Math.min(this.demand, this.capacity);
  }

  private get overloaded(): number {
    return this.demand > this.capacity ? this.demand : 0;
  }

  private roundingOf(lifeMs: number): number {
    const { billing } = this.config;
    return billing ? Math.max(billing.minimum, Math.ceil(lifeMs / billing.unit) * billing.unit) - lifeMs : 0;
  }
}
