import type { Room } from './claims.ts';
import { fits, type Resources } from './resources.ts';
import { BLOCK_NODES, BLOCK_WORDS, ThresholdSets } from './threshold-sets.ts';

const CLOSED = -1;

/**
 * Finds the lowest-numbered node with room, by intersecting one bit set per resource: 32 nodes at a
 * time, and past 1,024 at a time where a resource has run out. Unlike a tree of maxima, it is not
 * misled when one node has the cores and its neighbour the memory.
 *
 * It only mirrors its nodes, so it needs no place in a snapshot.
 */
export class FitIndex<Node extends Room> {
  private readonly nodes: (Node | undefined)[] = [];
  private readonly cpu = new ThresholdSets();
  /** Each is built when its resource is first asked for. */
  private memory: ThresholdSets | undefined = undefined;
  private gpu: ThresholdSets | undefined = undefined;
  private disk: ThresholdSets | undefined = undefined;

  /** Lets the node be found. */
  open(node: Node): void {
    while (this.nodes.length <= node.id) this.nodes.push(undefined);
    this.nodes[node.id] = node;
    this.update(node);
  }

  /** What an open node has free has changed. */
  update({ id, free }: Node): void {
    this.cpu.update(id, free.cpuMillis);
    this.memory?.update(id, free.memoryMib);
    this.gpu?.update(id, free.gpuMillis);
    this.disk?.update(id, free.diskMib);
  }

  close({ id }: Node): void {
    this.cpu.update(id, CLOSED);
  }

  /** The first open node, from number `from` on, that has room for `needs`. */
  find(needs: Resources, from = 0): Node | undefined {
    const { nodes } = this;
    if (needs.memoryMib !== 0) this.memory ??= this.build('memoryMib');
    if (needs.gpuMillis !== 0) this.gpu ??= this.build('gpuMillis');
    if (needs.diskMib !== 0) this.disk ??= this.build('diskMib');
    this.cpu.select(needs.cpuMillis);
    this.memory?.select(needs.memoryMib);
    this.gpu?.select(needs.gpuMillis);
    this.disk?.select(needs.diskMib);
    for (let block = from >> 10; block * BLOCK_NODES < nodes.length; block++) {
      const summary = block * BLOCK_WORDS;
      for (let words = this.intersection(summary); words !== 0; words &= (words - 1) | 0) {
        const word = lowestBit(words);
        for (let bits = this.intersection(summary + 1 + word); bits !== 0; bits &= (bits - 1) | 0) {
          const node = nodes[(block << 10) | (word << 5) | lowestBit(bits)] as Node;
          if (node.id >= from && fits(needs, node.free)) return node;
        }
      }
    }
    return undefined;
  }

  private intersection(word: number): number {
    let bits = this.cpu.selected(word);
    if (this.memory !== undefined) bits &= this.memory.selected(word);
    if (this.gpu !== undefined) bits &= this.gpu.selected(word);
    if (this.disk !== undefined) bits &= this.disk.selected(word);
    return bits;
  }

  private build(resource: keyof Resources): ThresholdSets {
    const sets = new ThresholdSets();
    for (const node of this.nodes) if (node) sets.update(node.id, node.free[resource]);
    return sets;
  }
}

function lowestBit(bits: number): number {
  return 31 - Math.clz32(bits & (~bits + 1));
}
