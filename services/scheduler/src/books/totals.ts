import { add, type Resources, resources, subtract } from '@cloudtick/capacity';
import type { Watcher } from '../policy.ts';
import type { Node } from '../records.ts';

/** The sums over all open workers. */
export class Totals implements Watcher {
  readonly capacity = resources();
  readonly free = resources();
  /** By node: what `free` includes of it. */
  private readonly counted: Resources[] = [];

  open(node: Node): void {
    add(this.capacity, node.capacity);
    this.counted[node.id] = resources();
    this.update(node);
  }

  update({ id, free }: Node): void {
    const counted = this.counted[id];
    subtract(this.free, counted);
    add(this.free, free);
    subtract(counted, counted);
    add(counted, free);
  }

  close(node: Node): void {
    subtract(this.capacity, node.capacity);
    subtract(this.free, this.counted[node.id]);
  }
}
