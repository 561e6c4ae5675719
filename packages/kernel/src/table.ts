export type Column = Int32Array | Float64Array | Uint8Array;

/** `count` rows, held as one column (or list of columns) per attribute. Columns may have spare room. */
export interface Table {
  count: number;
}

/** It adds each field once, because V8 gives copies made by spreading two layouts, and recompiles whatever reads them. */
function mapColumns<T extends Table>(table: T, map: (column: Column) => Column, count = table.count): T {
  const mapped: Record<string, unknown> = {};
  for (const [name, field] of Object.entries(table)) {
    if (ArrayBuffer.isView(field)) mapped[name] = map(field as Column);
    else mapped[name] = name === 'count' ? count : Array.isArray(field) ? field.map(map) : field;
  }
  return mapped as T;
}

function columnLike<C extends Column>(column: C, rows: number): C {
  return new (column.constructor as new (rows: number) => C)(rows);
}

/** `column` if it has room for `rows`, or else a copy with room to spare. */
export function withRoom<C extends Column>(column: C, rows: number): C {
  if (rows <= column.length) return column;
  const larger = columnLike(column, Math.max(rows, 2 * column.length, 16));
  larger.set(column);
  return larger;
}

/** Makes room for `rows` in every column, in place. Columns that were equally long stay so. */
export function reserve(table: Table, rows: number): void {
  Object.assign(
    table,
    mapColumns(table, (column) => withRoom(column, rows)),
  );
}

/** A view of rows `from` up to `to`; nothing is copied. */
export function sliceRows<T extends Table>(table: T, from: number, to: number): T {
  return mapColumns(table, (column) => column.subarray(from, to), to - from);
}

/** A copy that holds the given rows in the given order. */
export function pickRows<T extends Table>(table: T, rows: ArrayLike<number>): T {
  const picked = mapColumns(table, (column) => {
    const values = columnLike(column, rows.length);
    for (let row = 0; row < rows.length; row++) values[row] = column[rows[row]];
    return values;
  });
  return { ...picked, count: rows.length };
}

/** Joins one or more tables that have the same columns. */
export function joinRows<T extends Table>(tables: readonly T[]): T {
  const count = tables.reduce((sum, table) => sum + table.count, 0);
  const joined = { ...mapColumns(tables[0], (column) => columnLike(column, count)), count };
  const targets = columnsOf(joined);
  let offset = 0;
  for (const table of tables) {
    for (const [index, column] of columnsOf(table).entries()) {
      targets[index].set(column.subarray(0, table.count), offset);
    }
    offset += table.count;
  }
  return joined;
}

/** Removes one row, keeping the order of the rest. */
export function removeRow(table: Table, row: number): void {
  for (const column of columnsOf(table)) column.copyWithin(row, row + 1, table.count);
  table.count--;
}

/** The rows of `keys` from least to greatest; ties keep their order, and NaN comes last. */
export function sortedRows(keys: Float64Array | Int32Array, count = keys.length): Int32Array {
  // The built-in sort is many times faster without a comparator, so each row then looks its place up.
  const sorted = keys.slice(0, count).sort();
  const firstNan = sorted.findLastIndex((key) => !Number.isNaN(key)) + 1;
  const taken = new Int32Array(count);
  const rows = new Int32Array(count);
  for (let row = 0, first = 0; row < count; row++) {
    const key = keys[row];
    if (Number.isNaN(key)) first = firstNan;
    else if (sorted[first] !== key) {
      first = 0;
      for (let end = count; first < end; ) {
        const middle = (first + end) >>> 1;
        if (sorted[middle] < key) first = middle + 1;
        else end = middle;
      }
    }
    rows[first + taken[first]++] = row;
  }
  return rows;
}

function columnsOf(table: Table): Column[] {
  return Object.values(table)
    .flat()
    .filter((field) => ArrayBuffer.isView(field)) as Column[];
}
