import { CPU, fits, RESOURCES } from './resources.ts';

const CLOSED = -1;

/**
 * Finds the lowest-numbered node with room for a request. It is a binary tree over the nodes, in
 * which each branch knows the most that any node below it has free of each resource.
 *
 * It only mirrors free vectors that are kept elsewhere, so it needs no place in a snapshot.
 */
export class FitIndex {
  private leaves = 1;
  /** A resource vector per branch; the root is 1 and node n is `leaves + n`. */
  private tree = new Int32Array(2 * RESOURCES).fill(CLOSED);
  /** Branches are kept up to date only for the resources below this: those ever asked for. */
  private tracked = CPU + 1;

  /** Notes that `node` now has vector number `node` of `free`. */
  update(node: number, free: Int32Array): void {
    if (node >= this.leaves) this.rebuild(node + 1);
    const { tree } = this;
    const leaf = this.leaves + node;
    const at = leaf * RESOURCES;
    const from = node * RESOURCES;
    tree[at] = free[from];
    tree[at + 1] = free[from + 1];
    tree[at + 2] = free[from + 2];
    tree[at + 3] = free[from + 3];
    this.climb(leaf);
  }

  /** Keeps `node` out of every answer until its next update. */
  close(node: number): void {
    if (node >= this.leaves) return;
    const leaf = this.leaves + node;
    this.tree.fill(CLOSED, leaf * RESOURCES, (leaf + 1) * RESOURCES);
    this.climb(leaf);
  }

  /** The first node with room for vector number `request` of `needs`, or -1. */
  first(needs: Int32Array, request: number): number {
    const at = request * RESOURCES;
    if ((needs[at + 1] | needs[at + 2] | needs[at + 3]) !== 0) return this.firstFrom(0, needs, request);
    // With one resource, a branch that has room has it on one node, so the descent never turns back.
    const { tree, leaves } = this;
    const cpu = needs[at];
    if (tree[RESOURCES] < cpu) return -1;
    let branch = 1;
    while (branch < leaves) branch = 2 * branch + ((tree[2 * branch * RESOURCES] - cpu) >>> 31);
    return branch - leaves;
  }

  /** Like `first`, among the nodes from `node` on. */
  firstFrom(node: number, needs: Int32Array, request: number): number {
    if (node >= this.leaves) return -1;
    this.track(needs, request);
    const { tree, leaves } = this;
    let branch = leaves + node;
    branch >>= trailingZeros(branch);
    for (;;) {
      if (fits(needs, request, tree, branch)) {
        if (branch >= leaves) return branch - leaves;
        branch *= 2;
      } else {
        branch = (branch + 1) >> trailingZeros(branch + 1);
        if (branch === 1) return -1;
      }
    }
  }

  private climb(leaf: number): void {
    const { tree } = this;
    for (let resource = 0; resource < this.tracked; resource++) {
      let most = tree[leaf * RESOURCES + resource];
      for (let branch = leaf; branch > 1; branch >>= 1) {
        const excess = tree[(branch ^ 1) * RESOURCES + resource] - most;
        most += excess & ~(excess >> 31);
        const parent = (branch >> 1) * RESOURCES + resource;
        if (tree[parent] === most) break;
        tree[parent] = most;
      }
    }
  }

  private track(needs: Int32Array, request: number): void {
    for (let resource = RESOURCES - 1; resource >= this.tracked; resource--) {
      if (needs[request * RESOURCES + resource] === 0) continue;
      this.tracked = resource + 1;
      this.rebuild(this.leaves);
    }
  }

  private rebuild(nodes: number): void {
    const oldLeaves = this.tree.subarray(this.leaves * RESOURCES);
    while (this.leaves < nodes) this.leaves *= 2;
    const tree = new Int32Array(2 * this.leaves * RESOURCES).fill(CLOSED, this.leaves * RESOURCES);
    tree.set(oldLeaves, this.leaves * RESOURCES);
    for (let branch = this.leaves - 1; branch >= 1; branch--) {
      for (let resource = 0; resource < this.tracked; resource++) {
        const left = 2 * branch * RESOURCES + resource;
        tree[branch * RESOURCES + resource] = Math.max(tree[left], tree[left + RESOURCES]);
      }
    }
    this.tree = tree;
  }
}

function trailingZeros(bits: number): number {
  return 31 - Math.clz32(bits & -bits);
}
