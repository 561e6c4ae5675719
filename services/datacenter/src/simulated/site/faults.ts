import { drawAt, type State, streamKey } from '@cloudtick/kernel';
import type { Node } from '../machines/machines.ts';
import type { Occupancy } from '../machines/occupancy.ts';
import { Timers } from '../timers.ts';
import type { World } from '../world.ts';

/** Hosts fail and are repaired after exponential times. The times depend on the seed alone, never on the work. */
export class Faults {
  private readonly timers: Timers;
  private readonly record;
  private readonly key: number;

  constructor(
    state: State,
    private readonly world: World,
    private readonly occupancy: Occupancy,
    private readonly evictAll: (node: Node) => void,
  ) {
    this.timers = new Timers(state.part('timers'));
    this.key = streamKey(world.seed, `host failures in ${world.name}`);
    // A host is down while its count of changes is odd.
    this.record = state.keep('record', () => ({ changes: new Int32Array(world.machines.hostCount), failures: 0 }));
  }

  get nextMs(): number {
    return this.timers.nextMs;
  }

  get failures(): number {
    return this.record.failures;
  }

  open(): void {
    for (let host = 0; host < this.world.machines.hostCount; host++) this.planChange(host);
  }

  updateDue(nowMs: number): void {
    const { timers, record, occupancy } = this;
    while (timers.nextMs <= nowMs) {
      const host = this.world.machines.nodes[timers.pop()];
      if (++record.changes[host.id] % 2 === 1) {
        record.failures++;
        occupancy.close(host);
        this.evictAll(host);
        occupancy.power.turnOff(host.id);
      } else {
        occupancy.power.turnOn(host.id, nowMs);
        occupancy.power.spare(host.id, nowMs);
        occupancy.reopen(host);
      }
      this.planChange(host.id);
    }
  }

  private planChange(host: number): void {
    const { datacenter, machines, clock } = this.world;
    const { failures } = datacenter.hosts[machines.nodes[host].group];
    if (!failures) return;
    const changes = this.record.changes[host];
    const meanMs = changes % 2 === 0 ? failures.every : failures.repair;
    this.timers.set(host, clock.nowMs + Math.ceil(-meanMs * Math.log(drawAt(this.key, host, changes))));
  }
}
