import type { State } from '@cloudtick/kernel';
import type { Watcher } from '../policy.ts';
import type { Node } from '../records.ts';

/** Gives each node one of its group's rows of QoS values, in turn as they first open. */
export class Offers implements Watcher {
  /** All groups' rows, one after another. */
  readonly rows: number[][];
  private readonly firstRow: number[] = [];
  private readonly book;

  constructor(
    private readonly byGroup: number[][][],
    state: State,
  ) {
    this.rows = byGroup.flat();
    let first = 0;
    for (const rows of byGroup) {
      this.firstRow.push(first);
      first += rows.length;
    }
    this.book = state.keep('book', () => ({
      given: byGroup.map(() => 0),
      nodes: [] as { group: number; row: number }[],
    }));
  }

  rowOf({ id }: Node): number {
    return this.book.nodes[id].row;
  }

  open({ id, group }: Node): void {
    const { given, nodes } = this.book;
    if (nodes[id]?.group === group) return;
    nodes[id] = { group, row: this.firstRow[group] + (given[group]++ % this.byGroup[group].length) };
  }
}
