import { InputError } from '@cloudtick/kernel';
import type { Dependencies } from '@cloudtick/protocol';
import { quoted } from '../data-file.ts';
import { isMissing } from '../tables/numbers.ts';

/** Collects the edges between rows. */
export class Links {
  private readonly child: number[] = [];
  private readonly parent: number[] = [];

  add(child: number, parent: number): void {
    this.child.push(child);
    this.parent.push(parent);
  }

  dependencies(): Dependencies | undefined {
    const count = this.child.length;
    return count > 0 ? { count, child: Int32Array.from(this.child), parent: Int32Array.from(this.parent) } : undefined;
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
  const links = new Links();
  for (const row of ids.keys()) {
    for (const id of parentsOf(row)) {
      const parent = rowOf.get(id);
      if (parent === undefined) throw new InputError(placeOf(row), `parent ${quoted(id)} is not in the file`);
      links.add(row, parent);
    }
  }
  return links.dependencies();
}
