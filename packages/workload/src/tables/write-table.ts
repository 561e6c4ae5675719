import { writeCsv } from './write-csv.ts';

export type TableFormat = 'csv' | 'parquet';

/** A row's value. */
export type Cell = (row: number) => number;

type Computed =
  { number: Cell } | { whole: Cell } | { unixMs: Cell } | { labels: readonly string[]; code: Cell; suffix?: Suffix };

/** What follows a label: a fixed text of letters and underscores, and a whole number. */
export interface Suffix {
  text: string;
  number: Cell;
}

/**
 * A column, as an array or as a function of the row. NaN is written as an empty cell, and so is a label's code
 * of -1. Text that many rows share is fastest as labels. Rows with the same `per` must have the same value, which
 * is then spelt once for a run of them.
 */
export type OutputColumn = Float64Array | Int32Array | ArrayLike<string> | (Computed & { per?: Cell });

/** Columns by heading. */
export type OutputColumns = Record<string, OutputColumn>;

/** Any column, in the one form that the writers take. A label's `cell` is its code. */
export interface Source {
  heading: string;
  kind: 'number' | 'whole' | 'unixMs' | 'label';
  cell: Cell;
  labels: readonly string[];
  suffix: Suffix | undefined;
  per: Cell | undefined;
}

/** A CSV file whose name ends in .gz is gzipped. */
export async function writeTable(
  file: string,
  format: TableFormat,
  rows: number,
  columns: OutputColumns,
): Promise<void> {
  const sources = Object.entries(columns).map(([heading, column]) => sourceOf(heading, column));
  const write = format === 'csv' ? writeCsv : (await import('./write-parquet.ts')).writeParquet;
  await write(file, rows, sources);
}

function sourceOf(heading: string, column: OutputColumn): Source {
  const source = (kind: Source['kind'], cell: Cell, labels: readonly string[] = [], suffix?: Suffix) => {
    return { heading, kind, cell, labels, suffix, per: 'per' in column ? column.per : undefined };
  };
  if (column instanceof Float64Array) return source('number', (row) => column[row]);
  if (column instanceof Int32Array) return source('whole', (row) => column[row]);
  if ('number' in column) return source('number', column.number);
  if ('whole' in column) return source('whole', column.whole);
  if ('unixMs' in column) return source('unixMs', column.unixMs);
  if ('labels' in column) return source('label', column.code, column.labels, column.suffix);
  return source('label', (row) => row, Array.from(column));
}
