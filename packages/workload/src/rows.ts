import { pickRows, type Table } from '@cloudtick/kernel';

/** The numbers of the rows, out of `count`, that pass the test. */
export function rowNumbers(count: number, passes: (row: number) => boolean): Int32Array {
  const rows = new Int32Array(count);
  let kept = 0;
  for (let row = 0; row < count; row++) if (passes(row)) rows[kept++] = row;
  return rows.subarray(0, kept);
}

/** The rows that pass the test. If all do, nothing is copied. */
export function rowsWhere<T extends Table>(table: T, passes: (row: number) => boolean): T {
  const rows = rowNumbers(table.count, passes);
  return rows.length === table.count ? table : pickRows(table, rows);
}
