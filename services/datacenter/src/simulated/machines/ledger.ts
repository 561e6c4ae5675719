import { HOUR_MS, type State } from '@cloudtick/kernel';
import { type Datacenter, nodeGroups } from '@cloudtick/scenario';
import { hourlyPrice } from '@cloudtick/scenario/vms';
import type { Request } from '../requests.ts';
import type { HostMeter } from './host-meter.ts';
import { holdingsOf, type Machines, NO_HOST, type Node } from './machines.ts';

interface Account {
  reservedMillis: number;
  /** The node's totals when its occupants last changed. */
  sinceMs: number;
  wattMs: number;
  /** What one millicore that had been there from the start would have been charged. */
  energyKwh: number;
  cost: number;
}

/** Shares each node's energy and cost among the tasks and replicas on it, by the cores that they reserve. */
export class Ledger {
  private readonly accounts: Account[];
  private readonly prices: number[];

  constructor(
    state: State,
    datacenter: Datacenter,
    private readonly machines: Machines,
    private readonly meter: HostMeter,
  ) {
    this.accounts = state.keep('accounts', (): Account[] => []);
    this.prices = nodeGroups(datacenter).map((group) => hourlyPrice(group) ?? 0);
  }

  /**
   * Adds a request to its nodes, or with a `sign` of -1 takes it off, or with 0 leaves it. Returns its running
   * totals: what it is charged between two calls is their difference.
   */
  book(request: Request, sign: number, nowMs: number): { energyKwh: number; cost: number } {
    const totals = { energyKwh: 0, cost: 0 };
    for (const { node, amounts } of holdingsOf(request)) {
      const host = this.machines.hostOf(node);
      const millis = Math.max(1, amounts.cpuMillis);
      for (const each of host === NO_HOST || host === node.id ? [node] : [node, this.machines.nodes[host]]) {
        const account = this.settle(each, nowMs);
        account.reservedMillis += sign * millis;
        totals.energyKwh += millis * account.energyKwh;
        totals.cost += millis * account.cost;
      }
    }
    return totals;
  }

  private settle({ id, group }: Node, nowMs: number): Account {
    const { accounts } = this;
    while (accounts.length <= id) accounts.push({ reservedMillis: 0, sinceMs: 0, wattMs: 0, energyKwh: 0, cost: 0 });
    const account = accounts[id];
    const wattMs = id < this.machines.hostCount ? this.meter.wattMsOf(id) : 0;
    if (account.reservedMillis > 0) {
      account.energyKwh += (wattMs - account.wattMs) / HOUR_MS / 1000 / account.reservedMillis;
      account.cost += (this.prices[group] * (nowMs - account.sinceMs)) / HOUR_MS / account.reservedMillis;
    }
    account.wattMs = wattMs;
    account.sinceMs = nowMs;
    return account;
  }
}
