import { writeCsv } from './write-csv.ts';

export type TableFormat = 'csv' | 'parquet';

/** A row's value. */
export type Cell = (row: number) => number;

/** What each column holds, by heading. */
export type Headings = Record<string, 'number' | 'whole' | 'time' | 'text'>;

/** Takes a text piece by piece, so that a name made of parts need never be a string. */
export interface Speller {
  spell(piece: string): void;
  spellWhole(whole: number): void;
}

/** Takes the cells of a row from left to right. NaN is an empty cell. */
export interface Cells extends Speller {
  number(value: number): void;
  /** The number `count / 1000`, for a whole count from 0 to 2^31 - 1. */
  thousandths(count: number): void;
  time(unixMs: number): void;
  /** Ends a cell of text, of which anything spelt since the last cell is the start. */
  text(lastPiece: string): void;
  /**
   * May write again the run of cells that was last written under this number, if it had the same key. Otherwise
   * it returns false, and the caller writes the cells and calls `endRun`.
   */
  repeatRun(run: number, key: number): boolean;
  endRun(run: number): void;
}

export type RowWriter = (cells: Cells, row: number) => void;

/** A CSV file whose name ends in .gz is gzipped. */
export async function writeRows(
  file: string,
  format: TableFormat,
  rows: number,
  headings: Headings,
  writeRow: RowWriter,
): Promise<void> {
  const write = format === 'csv' ? writeCsv : (await import('./write-parquet.ts')).writeParquet;
  await write(file, rows, headings, writeRow);
}

/** A column, as an array or as a function of the row. NaN is an empty cell, and so is a label's code of -1. */
export type OutputColumn =
  Float64Array | Int32Array | ArrayLike<string> | { number: Cell } | { labels: readonly string[]; code: Cell };

/** Columns by heading. */
export type OutputColumns = Record<string, OutputColumn>;

export function writeTable(file: string, format: TableFormat, rows: number, columns: OutputColumns): Promise<void> {
  const writers = Object.values(columns).map(writerOf);
  const headings = Object.fromEntries(Object.keys(columns).map((heading, at) => [heading, writers[at][0]]));
  return writeRows(file, format, rows, headings, (cells, row) => {
    for (const writer of writers) writer[1](cells, row);
  });
}

function writerOf(column: OutputColumn): [Headings[string], RowWriter] {
  if (column instanceof Float64Array) return ['number', (cells, row) => cells.number(column[row])];
  if (column instanceof Int32Array) return ['whole', (cells, row) => cells.number(column[row])];
  if ('number' in column) return ['number', (cells, row) => cells.number(column.number(row))];
  if ('labels' in column) return ['text', (cells, row) => cells.text(column.labels[column.code(row)] ?? '')];
  return ['text', (cells, row) => cells.text(column[row])];
}
