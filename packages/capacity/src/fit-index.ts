import type { Room } from './claims.ts';
import { fits, type Resources } from './resources.ts';
import { BLOCK_NODES, BLOCK_WORDS, ThresholdSets } from './threshold-sets.ts';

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
  /** Made when one of them is first asked for. */
  private others: OtherResources | undefined = undefined;

  /** Lets the node be found. */
  open(node: Node): void {
    while (this.nodes.length <= node.id) this.nodes.push(undefined);
    this.nodes[node.id] = node;
    this.cpu.reach(node.id);
    this.others?.reach(node.id);
    this.update(node);
  }

  /** What an open node has free has changed. */
  update(node: Node): void {
    this.cpu.update(node.id, node.free.cpuMillis);
    if (this.others !== undefined) this.others.update(node);
  }

  close({ id }: Node): void {
    if (id < this.nodes.length) this.cpu.close(id);
  }

  /** The first open node, from number `from` on, that has room for `needs`. */
  find(needs: Resources, from = 0): Node | undefined {
    const { nodes, cpu } = this;
    const set = cpu.setFor(needs.cpuMillis);
    const others = (needs.memoryMib | needs.gpuMillis | needs.diskMib) === 0 ? undefined : this.othersFor(needs);
    for (let block = from >> 10; block * BLOCK_NODES < nodes.length; block++) {
      const summary = block * BLOCK_WORDS;
      let words = cpu.word(set, summary);
      if (others !== undefined) words &= others.word(summary);
      while (words !== 0) {
        const place = 31 - Math.clz32(words & (~words + 1));
        words ^= 1 << place;
        const word = summary + 1 + place;
        let found = cpu.word(set, word);
        if (others !== undefined) found &= others.word(word);
        while (found !== 0) {
          const bit = 31 - Math.clz32(found & (~found + 1));
          found ^= 1 << bit;
          const id = (block << 10) | (place << 5) | bit;
          const node = nodes[id] as Node;
          if (id >= from && fits(needs, node.free)) return node;
        }
      }
    }
    return undefined;
  }

  private othersFor(needs: Resources): OtherResources {
    this.others ??= new OtherResources(this.nodes);
    this.others.select(needs);
    return this.others;
  }
}

/** The sets of memory, GPUs and disk. Each is built when its resource is first asked for. */
class OtherResources {
  private memory: ThresholdSets | undefined = undefined;
  private gpu: ThresholdSets | undefined = undefined;
  private disk: ThresholdSets | undefined = undefined;
  private memorySet = 0;
  private gpuSet = 0;
  private diskSet = 0;

  constructor(private readonly nodes: readonly (Room | undefined)[]) {}

  reach(node: number): void {
    for (const sets of [this.memory, this.gpu, this.disk]) sets?.reach(node);
  }

  update({ id, free }: Room): void {
    if (this.memory !== undefined) this.memory.update(id, free.memoryMib);
    if (this.gpu !== undefined) this.gpu.update(id, free.gpuMillis);
    if (this.disk !== undefined) this.disk.update(id, free.diskMib);
  }

  select({ memoryMib, gpuMillis, diskMib }: Resources): void {
    if (memoryMib !== 0) this.memory ??= this.build('memoryMib');
    if (gpuMillis !== 0) this.gpu ??= this.build('gpuMillis');
    if (diskMib !== 0) this.disk ??= this.build('diskMib');
    if (this.memory !== undefined) this.memorySet = this.memory.setFor(memoryMib);
    if (this.gpu !== undefined) this.gpuSet = this.gpu.setFor(gpuMillis);
    if (this.disk !== undefined) this.diskSet = this.disk.setFor(diskMib);
  }

  /** One word of the intersection of the selected sets. */
  word(at: number): number {
    let bits = ~0;
    if (this.memory !== undefined) bits &= this.memory.word(this.memorySet, at);
    if (this.gpu !== undefined) bits &= this.gpu.word(this.gpuSet, at);
    if (this.disk !== undefined) bits &= this.disk.word(this.diskSet, at);
    return bits;
  }

  private build(resource: keyof Resources): ThresholdSets {
    const sets = new ThresholdSets();
    sets.reach(this.nodes.length - 1);
    for (const node of this.nodes) if (node) sets.update(node.id, node.free[resource]);
    return sets;
  }
}
