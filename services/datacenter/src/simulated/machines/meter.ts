import { bucketsFor, Gauge, HOUR_MS, type State } from '@cloudtick/kernel';
import type { DatacenterReport, Track } from '@cloudtick/protocol';
import { type HostGroup, powerCurve } from '@cloudtick/scenario';
import type { Node } from './machines.ts';

export type MeterTotals = Pick<DatacenterReport, 'energyKwh' | 'carbonKg' | 'hostCost' | 'cpuUtilisation'>;

/** Measures CPU use, energy and cost, of hosts that are always on and whose power is linear in their use. */
export class Meter {
  protected readonly reading;
  protected readonly busyCores: Gauge;
  protected readonly watts: Gauge;
  protected readonly idleWatts: number;
  protected readonly pricePerHour: number;
  /** By host group. */
  private readonly wattsPerMillicore: Float64Array;

  constructor(
    state: State,
    protected readonly groups: readonly HostGroup[],
    datacenters: number,
  ) {
    this.reading = state.keep('reading', () => ({
      sinceMs: 0,
      busyMillis: 0,
      /** Beyond what all the hosts draw when idle. */
      loadWatts: 0,
      busyMillisMs: 0,
      loadWattMs: 0,
    }));
    this.busyCores = new Gauge(state.part('busy'), bucketsFor(datacenters));
    this.watts = new Gauge(state.part('watts'), bucketsFor(datacenters));
    this.idleWatts = this.sum((group) => powerCurve(group)[0]);
    this.wattsPerMillicore = Float64Array.from(groups, (group) => {
      const [idleWatts, maxWatts] = powerCurve(group);
      return group.cpu > 0 ? (maxWatts - idleWatts) / group.cpu : 0;
    });
    this.pricePerHour = this.sum((group) => group.pricePerHour ?? 0);
  }

  /** In millicores x ms. */
  get busyTotal(): number {
    return this.reading.busyMillisMs;
  }

  /** Adds CPU use on a node, or removes it if `cpuMillis` is negative. */
  load(node: Node | undefined, cpuMillis: number): void {
    const { reading } = this;
    reading.busyMillis += cpuMillis;
    if (node !== undefined) reading.loadWatts += cpuMillis * this.wattsPerMillicore[node.group];
  }

  /** Accounts for the time up to `nowMs`, before anything changes there. */
  advanceTo(nowMs: number): void {
    const { reading } = this;
    const elapsedMs = nowMs - reading.sinceMs;
    if (elapsedMs === 0) return;
    // Drops the rounding error that adding and removing load leaves behind.
    if (reading.busyMillis === 0) reading.loadWatts = 0;
    reading.busyMillisMs += reading.busyMillis * elapsedMs;
    reading.loadWattMs += reading.loadWatts * elapsedMs;
    this.busyCores.set(reading.sinceMs, reading.busyMillis / 1000);
    this.watts.set(reading.sinceMs, this.idleWatts + reading.loadWatts);
    reading.sinceMs = nowMs;
  }

  /** What the hosts have cost by then. */
  costAt(nowMs: number): number {
    return (this.pricePerHour * nowMs) / HOUR_MS;
  }

  totals(endMs: number): MeterTotals {
    const { reading } = this;
    const wattMs = this.idleWatts * endMs + reading.loadWattMs;
    const capacityMillisMs = this.sum(({ cpu }) => cpu) * endMs;
    const isPriced = this.groups.some(({ pricePerHour }) => pricePerHour !== undefined);
    return {
      energyKwh: this.allHave('power') ? tidy(wattMs / HOUR_MS / 1000) : undefined,
      hostCost: isPriced ? tidy(this.costAt(endMs)) : undefined,
      cpuUtilisation: capacityMillisMs > 0 ? reading.busyMillisMs / capacityMillisMs : undefined,
    };
  }

  tracks(subject: string, endMs: number): Track[] {
    const tracks = [{ name: 'busyCores', subject, ...this.busyCores.finish(endMs) }];
    if (this.allHave('power')) tracks.push({ name: 'watts', subject, ...this.watts.finish(endMs) });
    return tracks;
  }

  /** The hosts' cores, as a track. */
  capacityTrack(subject: string, endMs: number): Track {
    const cores = Float64Array.of(this.sum(({ cpu }) => cpu / 1000));
    return { name: 'cores', subject, count: 1, bucketMs: endMs, mean: cores, max: cores };
  }

  protected sum(perHost: (group: HostGroup) => number): number {
    return this.groups.reduce((sum, group) => sum + group.count * perHost(group), 0);
  }

  private allHave(key: keyof HostGroup): boolean {
    return this.groups.length > 0 && this.groups.every((group) => group[key] !== undefined);
  }
}

/** Leaves off the digits that depend on the order in which a total was summed. */
export function tidy(total: number): number {
  return Number(total.toPrecision(11));
}
