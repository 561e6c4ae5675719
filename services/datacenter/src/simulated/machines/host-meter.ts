import { bucketsFor, Gauge, HOUR_MS, NEVER, type State } from '@cloudtick/kernel';
import type { ActorContext, Series, Track } from '@cloudtick/protocol';
import { carbonKey, powerCurve } from '@cloudtick/scenario';
import { Timers } from '../timers.ts';
import { type Machines, NO_HOST, type Node } from './machines.ts';
import { Meter, type MeterTotals, tidy } from './meter.ts';

/** Less CPU use than this, in millicores, is the rounding error that adding and removing ramps leaves behind. */
const NOTHING = 1e-4;

/** From `sinceMs` on, a host's CPU use and its power each follow a straight line. Slopes are per ms. */
interface HostLines {
  isOn: boolean;
  sinceMs: number;
  busyMillis: number;
  busySlope: number;
  watts: number;
  wattsSlope: number;
  wattMs: number;
}

/**
 * A meter that follows each host, for power tables, hosts that go off, usage that ramps, and carbon. The
 * ramps on a host add up to one line, so its power bends only where that line passes a point of its table.
 */
export class HostMeter extends Meter {
  private readonly hosts: HostLines[];
  private readonly total;
  private readonly bends: Timers;
  private readonly hostsOn: Gauge;
  private readonly curves: number[][];
  private readonly hasPower: boolean;
  private readonly intensity: Series | undefined;

  constructor(
    state: State,
    private readonly machines: Machines,
    { spec, shard, series }: ActorContext,
  ) {
    const { datacenters } = spec.scenario;
    super(state, datacenters[shard].hosts, datacenters.length);
    this.curves = this.groups.map(powerCurve);
    this.hasPower = this.groups.some(({ power }) => power);
    this.intensity = series[carbonKey(shard)];
    this.bends = new Timers(state.part('bends'));
    this.hostsOn = new Gauge(state.part('on'), bucketsFor(datacenters.length));
    this.total = state.keep('total', () => ({
      busySlope: 0,
      wattsSlope: 0,
      hostsOff: 0,
      /** What the hosts that are off would cost, and would have. */
      savedPerHour: 0,
      saved: 0,
      intensityRow: 0,
      carbon: 0,
    }));
    this.hosts = state.keep('hosts', () =>
      machines.nodes.slice(0, machines.hostCount).map(({ group }) => {
        const [watts] = this.curves[group];
        return { isOn: true, sinceMs: 0, busyMillis: 0, busySlope: 0, watts, wattsSlope: 0, wattMs: 0 };
      }),
    );
  }

  /** The use then grows by `slope` millicores a ms. Remove it with the value that it has reached. */
  override load(node: Node | undefined, cpuMillis: number, slope = 0): void {
    const { reading, total } = this;
    reading.busyMillis += cpuMillis;
    total.busySlope += slope;
    if (reading.busyMillis < NOTHING) reading.busyMillis = total.busySlope = 0;
    const host = this.hasPower ? this.machines.hostOf(node) : NO_HOST;
    if (host !== NO_HOST) this.redraw(host, cpuMillis, slope);
  }

  switch(host: number, isOn: boolean): void {
    const { total, hosts } = this;
    if (hosts[host].isOn === isOn) return;
    const change = isOn ? -1 : 1;
    hosts[host].isOn = isOn;
    total.hostsOff += change;
    total.savedPerHour += change * (this.groups[this.machines.nodes[host].group].pricePerHour ?? 0);
    this.redraw(host, 0, 0);
  }

  /** The energy that one host has used so far. */
  wattMsOf(host: number): number {
    const { wattMs, watts, wattsSlope, sinceMs } = this.hosts[host];
    const elapsedMs = this.reading.sinceMs - sinceMs;
    return wattMs + (watts + (wattsSlope * elapsedMs) / 2) * elapsedMs;
  }

  override advanceTo(nowMs: number): void {
    const { bends, total, intensity, reading } = this;
    while (reading.sinceMs < nowMs) {
      const nextRow = total.intensityRow + 1;
      const changeMs = intensity && nextRow < intensity.count ? intensity.timeMs[nextRow] : NEVER;
      const untilMs = Math.min(nowMs, changeMs, bends.nextMs);
      this.accrue(untilMs);
      if (untilMs === changeMs) total.intensityRow++;
      while (bends.nextMs <= untilMs) this.redraw(bends.pop(), 0, 0);
    }
  }

  override costAt(nowMs: number): number {
    const { saved, savedPerHour } = this.total;
    return super.costAt(nowMs) - saved - (savedPerHour * (nowMs - this.reading.sinceMs)) / HOUR_MS;
  }

  override totals(endMs: number): MeterTotals {
    return { ...super.totals(endMs), carbonKg: this.intensity && tidy(this.total.carbon / HOUR_MS / 1e6) };
  }

  override tracks(subject: string, endMs: number): Track[] {
    const tracks = super.tracks(subject, endMs);
    const maySwitch = this.groups.some(({ powerOff, failures }) => powerOff ?? failures);
    return maySwitch ? [...tracks, { name: 'hostsOn', subject, ...this.hostsOn.finish(endMs) }] : tracks;
  }

  private accrue(untilMs: number): void {
    const { reading, total } = this;
    const { sinceMs } = reading;
    const elapsedMs = untilMs - sinceMs;
    const meanBusy = reading.busyMillis + (total.busySlope * elapsedMs) / 2;
    const meanLoadWatts = reading.loadWatts + (total.wattsSlope * elapsedMs) / 2;
    const meanWatts = Math.max(0, this.idleWatts + meanLoadWatts);
    reading.busyMillisMs += meanBusy * elapsedMs;
    reading.loadWattMs += meanLoadWatts * elapsedMs;
    reading.busyMillis += total.busySlope * elapsedMs;
    reading.loadWatts += total.wattsSlope * elapsedMs;
    reading.sinceMs = untilMs;
    total.saved += (total.savedPerHour * elapsedMs) / HOUR_MS;
    if (this.intensity) total.carbon += meanWatts * elapsedMs * this.intensity.value[total.intensityRow];
    this.busyCores.set(sinceMs, meanBusy / 1000);
    this.watts.set(sinceMs, meanWatts);
    this.hostsOn.set(sinceMs, this.hosts.length - total.hostsOff);
  }

  /** Brings a host's lines up to now, changes its use, and puts its new power in place of the old. */
  private redraw(id: number, cpuMillis: number, slope: number): void {
    const { reading, total } = this;
    const host = this.hosts[id];
    const { group, capacity } = this.machines.nodes[id];
    const elapsedMs = reading.sinceMs - host.sinceMs;
    const oldWatts = host.watts + host.wattsSlope * elapsedMs;
    const oldSlope = host.wattsSlope;
    host.wattMs = this.wattMsOf(id);
    host.sinceMs = reading.sinceMs;
    host.busyMillis += host.busySlope * elapsedMs + cpuMillis;
    host.busySlope += slope;
    if (host.busyMillis < NOTHING) host.busyMillis = host.busySlope = 0;

    const curve = this.curves[group];
    const stepMillis = Math.max(1, capacity.cpuMillis) / (curve.length - 1);
    const step = Math.min(Math.floor(host.busyMillis / stepMillis), curve.length - 2);
    const wattsPerMillicore = (curve[step + 1] - curve[step]) / stepMillis;
    const intoStep = host.busyMillis - step * stepMillis;
    host.watts = host.isOn ? curve[step] + intoStep * wattsPerMillicore : 0;
    host.wattsSlope = host.isOn ? host.busySlope * wattsPerMillicore : 0;
    reading.loadWatts += host.watts - oldWatts;
    total.wattsSlope += host.wattsSlope - oldSlope;
    if (curve.length === 2) return;
    const untilBendMs = Math.max(1, Math.ceil((stepMillis - intoStep) / host.busySlope));
    // A slope that is only rounding error would leave a timer for the distant future in the heap.
    const bends = host.busySlope > 1e-12 && step < curve.length - 2;
    this.bends.set(id, bends ? host.sinceMs + untilBendMs : NEVER);
  }
}
