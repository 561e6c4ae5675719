import { CPU, fits, type Ledger, loadVector, RESOURCES } from '@cloudtick/capacity';
import { NodeRole, type Nodes } from '@cloudtick/protocol';
import { type HostGroup, LIMITS } from '@cloudtick/scenario';

/** The hosts of a datacenter, numbered in the order of the scenario. With none, capacity is unlimited. */
export class Machines {
  readonly nodes: Nodes;
  readonly isUnlimited: boolean;
  /** The resource vector of one host of each group. */
  private readonly shapes: Int32Array;

  constructor(
    private readonly groups: readonly HostGroup[],
    private readonly ledger: Ledger,
  ) {
    this.isUnlimited = groups.length === 0;
    const count = groups.reduce((sum, group) => sum + group.count, 0);
    const nodes: Nodes = {
      count,
      id: new Int32Array(count).map((_, node) => node),
      role: new Int32Array(count).fill(NodeRole.WORKER),
      group: new Int32Array(count),
      speed: new Float64Array(count),
      cpuMillis: new Int32Array(count),
      memoryMib: new Int32Array(count),
      gpuMillis: new Int32Array(count),
      diskMib: new Int32Array(count),
    };
    this.shapes = new Int32Array(groups.length * RESOURCES);
    let first = 0;
    for (const [index, group] of groups.entries()) {
      const end = first + group.count;
      nodes.group.fill(index, first, end);
      nodes.speed.fill(group.speed, first, end);
      nodes.cpuMillis.fill(group.cpu, first, end);
      nodes.memoryMib.fill(group.memory ?? LIMITS.amount, first, end);
      nodes.gpuMillis.fill(group.gpu, first, end);
      nodes.diskMib.fill(group.disk ?? LIMITS.amount, first, end);
      loadVector(this.shapes, index, nodes, first);
      first = end;
    }
    this.nodes = nodes;
  }

  switchOn(): void {
    for (let node = 0; node < this.nodes.count; node++) this.ledger.setNode(node, this.nodes, node);
  }

  isWorker(node: number): boolean {
    return this.nodes.role[node] === NodeRole.WORKER;
  }

  /** How fast a placed request runs: one that spans nodes goes at the pace of the slowest. */
  speedOf(request: number): number {
    if (this.isUnlimited) return 1;
    const { speed } = this.nodes;
    const parts = this.ledger.partsOf(request);
    if (!parts) return speed[this.ledger.nodeOf(request)];
    return parts.reduce((slowest, { node }) => Math.min(slowest, speed[node]), Infinity);
  }

  /** Whether the request would fit on one host of an empty datacenter. */
  couldHold(request: number): boolean {
    for (let group = 0; group < this.groups.length; group++) {
      if (fits(this.ledger.books.needs, request, this.shapes, group)) return true;
    }
    return this.isUnlimited;
  }

  /** Whether it would fit if spread over all of them. */
  couldHoldSpread(request: number): boolean {
    const wantedCpu = this.ledger.need(request, CPU);
    const usableCpu = this.groups.reduce((sum, { count, cpu }, group) => {
      const part = this.ledger.partOf(request, Math.min(cpu, wantedCpu));
      return fits(part, 0, this.shapes, group) ? sum + count * cpu : sum;
    }, 0);
    return usableCpu >= wantedCpu;
  }
}
