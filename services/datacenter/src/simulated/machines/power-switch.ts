import { NEVER, type State } from '@cloudtick/kernel';
import type { HostGroup } from '@cloudtick/scenario';
import { Timers } from '../timers.ts';
import type { HostMeter } from './host-meter.ts';
import type { Machines } from './machines.ts';

/**
 * Turns hosts off when they have stood empty, and on when work is placed on them. A host that is off stays
 * open to the scheduler, and work that goes there waits for it to start.
 */
export class PowerSwitch {
  /** When each host is up from; NEVER while it is off. */
  private readonly upMs: Float64Array;
  private readonly switchOffs: Timers;

  constructor(
    state: State,
    private readonly groups: readonly HostGroup[],
    private readonly machines: Machines,
    private readonly meter: HostMeter,
  ) {
    this.upMs = state.keep('upMs', () => new Float64Array(machines.hostCount));
    this.switchOffs = new Timers(state.part('switchOffs'));
  }

  /** The host has work. Returns when it is up. */
  need(host: number, nowMs: number): number {
    const rule = this.ruleOf(host);
    if (!rule) return nowMs;
    this.switchOffs.set(host, NEVER);
    if (this.upMs[host] === NEVER) this.turnOn(host, nowMs + rule.startup);
    return Math.max(nowMs, this.upMs[host]);
  }

  /** The host has no work. */
  spare(host: number, nowMs: number): void {
    const rule = this.ruleOf(host);
    if (rule) this.switchOffs.set(host, Math.max(nowMs, this.upMs[host]) + rule.after);
  }

  turnOn(host: number, upMs: number): void {
    this.upMs[host] = upMs;
    this.meter.switch(host, true);
  }

  turnOff(host: number): void {
    this.upMs[host] = NEVER;
    this.switchOffs.set(host, NEVER);
    this.meter.switch(host, false);
  }

  /** Turns off the hosts that were due before `nowMs`. One that is due right then may yet be given work. */
  advanceTo(nowMs: number): void {
    const { switchOffs } = this;
    while (switchOffs.nextMs < nowMs) {
      this.meter.advanceTo(switchOffs.nextMs);
      this.turnOff(switchOffs.pop());
    }
  }

  private ruleOf(host: number): HostGroup['powerOff'] {
    return this.groups[this.machines.nodes[host].group].powerOff;
  }
}
