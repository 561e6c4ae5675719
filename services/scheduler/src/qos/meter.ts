import { partsOf } from '@cloudtick/capacity';
import type { State } from '@cloudtick/kernel';
import type { Cluster } from '../cluster.ts';
import type { Watcher } from '../policy.ts';
import type { Node, Request } from '../records.ts';
import type { QosInputs } from './inputs.ts';
import { Offers } from './offers.ts';
import { satisfactionOf } from './scores.ts';

/** Two sums over time: the node's cores while it is open, and the cores that tasks hold on it. */
interface Usage {
  sinceMs: number;
  openCpu: number;
  busyCpu: number;
  openCpuMs: number;
  busyCpuMs: number;
}

/** Measures user satisfaction, node utilisation and load balance, under any policy. */
export class QosMeter implements Watcher {
  private readonly offers: Offers;
  private readonly usage: Usage[];
  private readonly tally;

  constructor(
    private readonly cluster: Cluster,
    private readonly qos: QosInputs,
    shard: number,
    state: State,
  ) {
    this.offers = cluster.watch(new Offers(qos.offers[shard], state.part('offers')));
    this.usage = state.keep('usage', (): Usage[] => []);
    this.tally = state.keep('tally', () => ({ starts: 0, satisfaction: 0, satisfied: 0 }));
    cluster.watch(this);
  }

  open(node: Node): void {
    this.usage[node.id] ??= { sinceMs: 0, openCpu: 0, busyCpu: 0, openCpuMs: 0, busyCpuMs: 0 };
    // After a restart the node is open already, and the clock is not yet set.
    if (this.usage[node.id].openCpu === 0) this.upToDate(node).openCpu = node.capacity.cpuMillis;
  }

  close(node: Node): void {
    this.upToDate(node).openCpu = 0;
  }

  started(request: Request, from?: Node): void {
    const { offers, tally } = this;
    let satisfaction = 1;
    for (const { node, amounts } of partsOf(request)) {
      this.upToDate(node).busyCpu += amounts.cpuMillis;
      const offer = offers.rows[offers.rowOf(node)];
      satisfaction = Math.min(satisfaction, satisfactionOf(request.tags.qos, offer, this.qos.weights));
    }
    if (from) return;
    tally.starts++;
    tally.satisfaction += satisfaction;
    if (satisfaction === 1) tally.satisfied++;
  }

  leaving(request: Request): void {
    for (const { node, amounts } of partsOf(request)) this.upToDate(node).busyCpu -= amounts.cpuMillis;
  }

  summary(endMs: number) {
    const { starts, satisfaction, satisfied } = this.tally;
    const { names, weights } = this.qos;
    const shares = this.usage.flatMap((usage) => {
      const { openCpuMs, busyCpuMs } = advanced(usage, endMs);
      return openCpuMs > 0 ? [busyCpuMs / openCpuMs] : [];
    });
    const sum = shares.reduce((total, share) => total + share, 0);
    const squares = shares.reduce((total, share) => total + share * share, 0);
    const isScored = starts > 0 && weights.length > 0;
    return {
      satisfaction: isScored ? satisfaction / starts : null,
      fullySatisfiedShare: isScored ? satisfied / starts : null,
      nodeUtilisation: shares.length > 0 ? sum / shares.length : null,
      /** Jain's index. */
      loadBalance: squares > 0 ? (sum * sum) / (shares.length * squares) : null,
      starts,
      nodes: shares.length,
      weights: Object.fromEntries(names.map((name, at) => [name, weights[at]])),
    };
  }

  private upToDate({ id }: Node): Usage {
    return advanced(this.usage[id], this.cluster.nowMs);
  }
}

function advanced(usage: Usage, nowMs: number): Usage {
  const elapsedMs = Math.max(0, nowMs - usage.sinceMs);
  // A node that is closed but still finishing its tasks counts as busy, not as over-full.
  usage.openCpuMs += Math.max(usage.openCpu, usage.busyCpu) * elapsedMs;
  usage.busyCpuMs += usage.busyCpu * elapsedMs;
  usage.sinceMs += elapsedMs;
  return usage;
}
