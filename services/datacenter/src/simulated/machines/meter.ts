import { bucketsFor, Gauge, HOUR_MS, type State } from '@cloudtick/kernel';
import type { DatacenterReport, Track } from '@cloudtick/protocol';
import type { HostGroup } from '@cloudtick/scenario';
import type { Node } from './machines.ts';

/** Measures CPU use, energy and the cost of hosts. */
export class Meter {
  private readonly reading;
  private readonly busyCores: Gauge;
  private readonly watts: Gauge;
  private readonly idleWatts: number;

  constructor(
    state: State,
    private readonly groups: readonly HostGroup[],
    datacenters: number,
  ) {
    this.reading = state.keep('reading', () => ({
      sinceMs: 0,
      busyMillis: 0,
      loadWatts: 0,
      busyMillisMs: 0,
      loadWattMs: 0,
    }));
    this.busyCores = new Gauge(state.part('busy'), bucketsFor(datacenters));
    this.watts = new Gauge(state.part('watts'), bucketsFor(datacenters));
    this.idleWatts = this.sum(({ power }) => power?.idleWatts ?? 0);
  }

  /** Adds CPU use on a node, or removes it if `cpuMillis` is negative. */
  load(node: Node | undefined, cpuMillis: number): void {
    const { reading } = this;
    reading.busyMillis += cpuMillis;
    if (node !== undefined) reading.loadWatts += cpuMillis * node.wattsPerMillicore;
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

  totals(endMs: number): Pick<DatacenterReport, 'energyKwh' | 'hostCost' | 'cpuUtilisation'> {
    const { reading } = this;
    const wattMs = this.idleWatts * endMs + reading.loadWattMs;
    const capacityMillisMs = this.sum(({ cpu }) => cpu) * endMs;
    return {
      energyKwh: this.allHave('power') ? wattMs / HOUR_MS / 1000 : undefined,
      hostCost: this.allHave('pricePerHour')
        ? (this.sum((host) => host.pricePerHour ?? 0) * endMs) / HOUR_MS
        : undefined,
      cpuUtilisation: capacityMillisMs > 0 ? reading.busyMillisMs / capacityMillisMs : undefined,
    };
  }

  tracks(subject: string, endMs: number): Track[] {
    const tracks = [{ name: 'busyCores', subject, ...this.busyCores.finish(endMs) }];
    if (this.groups.length > 0) {
      const cores = Float64Array.of(this.sum(({ cpu }) => cpu / 1000));
      tracks.push({ name: 'cores', subject, count: 1, bucketMs: endMs, mean: cores, max: cores });
    }
    if (this.allHave('power')) tracks.push({ name: 'watts', subject, ...this.watts.finish(endMs) });
    return tracks;
  }

  private sum(perHost: (group: HostGroup) => number): number {
    return this.groups.reduce((sum, group) => sum + group.count * perHost(group), 0);
  }

  private allHave(key: keyof HostGroup): boolean {
    return this.groups.length > 0 && this.groups.every((group) => group[key] !== undefined);
  }
}
