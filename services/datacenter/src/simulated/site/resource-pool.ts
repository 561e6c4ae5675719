import type { Resources } from '@cloudtick/capacity';
import { bucketsFor, Gauge, type State } from '@cloudtick/kernel';
import type { ResourceUse, Track } from '@cloudtick/protocol';
import { type Datacenter, nodeGroups, workerGroups } from '@cloudtick/scenario';
import type { Occupancy } from '../machines/occupancy.ts';

const RESOURCES = [
  { key: 'cpu', of: (amounts: Resources) => amounts.cpuMillis, unit: 1000, track: 'cores', reserved: 'reservedCores' },
  {
    key: 'memory',
    of: (amounts: Resources) => amounts.memoryMib,
    unit: 1024,
    track: 'memoryGib',
    reserved: 'reservedMemoryGib',
  },
  { key: 'gpu', of: (amounts: Resources) => amounts.gpuMillis, unit: 1000, track: 'gpus', reserved: 'reservedGpus' },
  {
    key: 'disk',
    of: (amounts: Resources) => amounts.diskMib,
    unit: 1024,
    track: 'diskGib',
    reserved: 'reservedDiskGib',
  },
] as const;

/** The datacenter-wide view of each resource: what is reserved, out of that and what open nodes have free. */
export class ResourcePool {
  private readonly resources;
  private readonly clock;

  constructor(
    state: State,
    datacenter: Datacenter,
    private readonly occupancy: Occupancy,
    datacenters: number,
  ) {
    const workers = workerGroups(datacenter);
    const isLimited = ({ key }: (typeof RESOURCES)[number]) =>
      key === 'gpu' ? workers.some(({ gpu }) => gpu) : workers.every((group) => group[key] !== undefined);
    this.clock = state.keep('clock', () => ({ sinceMs: 0 }));
    this.resources = RESOURCES.filter(isLimited).map((resource) => ({
      ...resource,
      perNode: nodeGroups(datacenter).map((group) => group[resource.key] ?? 0),
      capacityGauge: new Gauge(state.part(resource.track), bucketsFor(datacenters)),
      reservedGauge: new Gauge(state.part(resource.reserved), bucketsFor(datacenters)),
      totals: state.keep(resource.key, () => ({ capacity: 0, reserved: 0, peak: 0 })),
    }));
  }

  /** Accounts for the time up to `nowMs`, before anything changes there. */
  advanceTo(nowMs: number): void {
    const { held, loads } = this.occupancy.books;
    const { sinceMs } = this.clock;
    if (nowMs === sinceMs) return;
    for (const { of, unit, perNode, capacityGauge, reservedGauge, totals } of this.resources) {
      let free = 0;
      for (let group = 0; group < loads.length; group++) {
        free += loads[group].openNodes * perNode[group] - of(loads[group].held);
      }
      const taken = of(held);
      const reserved = taken / unit;
      const capacity = (taken + free) / unit;
      capacityGauge.set(sinceMs, capacity);
      reservedGauge.set(sinceMs, reserved);
      totals.capacity += capacity * (nowMs - sinceMs);
      totals.reserved += reserved * (nowMs - sinceMs);
      totals.peak = Math.max(totals.peak, reserved);
    }
    this.clock.sinceMs = nowMs;
  }

  finish(subject: string, endMs: number): { uses: ResourceUse[]; tracks: Track[] } {
    return {
      uses: this.resources.map(({ key, totals }) => ({
        resource: key,
        meanCapacity: totals.capacity / (endMs || 1),
        meanReserved: totals.reserved / (endMs || 1),
        peakReserved: totals.peak,
      })),
      tracks: this.resources.flatMap(({ track, reserved, capacityGauge, reservedGauge }) => [
        { name: track, subject, ...capacityGauge.finish(endMs) },
        { name: reserved, subject, ...reservedGauge.finish(endMs) },
      ]),
    };
  }
}
