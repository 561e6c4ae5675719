import { FitIndex, fits, type Part, partOf, resources } from '@cloudtick/capacity';
import type { Node, Request } from '../records.ts';
import type { Pools } from '../rules/pools.ts';

const ANY_CORE = resources(1);

/** Finds room for tasks that span nodes, without visiting the nodes that are full. */
export class SpareCores extends FitIndex<Node> {
  gather(request: Request, pools: Pools | undefined): Part<Node>[] | undefined {
    const parts: Part<Node>[] = [];
    let missing = request.cpuMillis;
    for (let node = this.find(ANY_CORE); node && missing > 0; node = this.find(ANY_CORE, node.id + 1)) {
      const amounts = partOf(request, Math.min(missing, node.free.cpuMillis));
      if (!fits(amounts, node.free) || pools?.allows(request, node.group) === false) continue;
      parts.push({ node, amounts });
      missing -= amounts.cpuMillis;
    }
    return missing === 0 && parts.length > 0 ? parts : undefined;
  }
}
