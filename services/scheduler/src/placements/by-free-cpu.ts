import { FitIndex, fits, SortedIds } from '@cloudtick/capacity';
import type { Placement } from '../policy.ts';
import type { Node, Request } from '../records.ts';

/** How many nodes with enough cores but too little of something else are passed over before first fit decides. */
const MOST_PASSED = 256;

/** Takes the first node with room in the order of free cores: rising for `sign` 1, falling for -1. */
export class ByFreeCpu implements Placement {
  private readonly nodes: Node[] = [];
  private readonly keys: number[] = [];
  private readonly order = new SortedIds();
  private readonly anyFit = new FitIndex<Node>();

  constructor(private readonly sign: 1 | -1) {}

  open(node: Node): void {
    this.nodes[node.id] = node;
    this.anyFit.open(node);
    this.order.add(this.rekey(node), node.id);
  }

  update(node: Node): void {
    this.anyFit.update(node);
    const before = this.keys[node.id];
    this.order.move(node.id, before, this.rekey(node));
  }

  close(node: Node): void {
    this.anyFit.close(node);
    this.order.delete(this.keys[node.id], node.id);
  }

  find(request: Request): Node | undefined {
    let chosen = this.anyFit.find(request);
    if (chosen === undefined) return undefined;
    let passed = 0;
    const consider = (id: number) => {
      if (!fits(request, this.nodes[id].free)) return ++passed === MOST_PASSED;
      chosen = this.nodes[id];
      return true;
    };
    this.order.walk(consider, this.sign === 1 ? request.cpuMillis : -Infinity);
    return chosen;
  }

  private rekey({ id, free }: Node): number {
    this.keys[id] = (this.sign * free.cpuMillis) | 0;
    return this.keys[id];
  }
}
