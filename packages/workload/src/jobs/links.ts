import { InputError, reserve, sliceRows } from '@cloudtick/kernel';
import type { Dependencies } from '@cloudtick/protocol';
import { LIMITS } from '@cloudtick/scenario';
import { quoted } from '../data-file.ts';
import { isMissing } from '../tables/numbers.ts';

/** Collects the edges between rows. */
export class Links {
  private readonly edges: Dependencies = { count: 0, child: new Int32Array(0), parent: new Int32Array(0) };

  constructor(private readonly placeOf: (row: number) => string) {}

  add(child: number, parent: number): void {
    const { edges } = this;
    if (edges.count === LIMITS.tasks)
      throw new InputError(this.placeOf(child), `is past the limit of ${LIMITS.tasks} dependencies`);
    if (edges.count === edges.child.length) reserve(edges, edges.count + 1);
    edges.child[edges.count] = child;
    edges.parent[edges.count++] = parent;
  }

  dependencies(): Dependencies | undefined {
    return this.edges.count > 0 ? sliceRows(this.edges, 0, this.edges.count) : undefined;
  }
}

/** The ids in a cell such as `3 4`, `3;4` or `['a', 'b']`. */
export function idsIn(cell: string): string[] {
  return isMissing(cell) ? [] : [...new Set(cell.match(/[^\s,;|[\]'"]+/g)?.map(plainId))];
}

/** Tools that hold a column as floating point write 12 as 12.0. */
export function plainId(id: string): string {
  return id.endsWith('.0') ? id.replace(/^(\d+)\.0$/, '$1') : id;
}

/** Links each row to the rows that have its parents' ids. An unclear or unknown id is refused. */
export function linkByIds(
  ids: string[],
  parentsOf: (row: number) => string[],
  placeOf: (row: number) => string,
): Dependencies | undefined {
  const rowOf = new Map<string, number>();
  for (const [row, id] of ids.entries()) {
    if (id === '') throw new InputError(placeOf(row), 'id is empty');
    if (rowOf.size === rowOf.set(id, row).size)
      throw new InputError(placeOf(row), `id ${quoted(id)} is used twice, so parents are ambiguous`);
  }
  const links = new Links(placeOf);
  for (const row of ids.keys()) {
    for (const id of parentsOf(row)) {
      const parent = rowOf.get(id);
      if (parent === undefined)
        throw new InputError(
          placeOf(row),
          `parent ${quoted(id)} is not in the file`,
          'List ids that have no spaces in them, and leave the cell empty for none.',
        );
      links.add(row, parent);
    }
  }
  return links.dependencies();
}
