import { connect, quoteName, quoteText } from './database.ts';

export type TableFormat = 'csv' | 'parquet';

/** A row's value. */
export type Cell = (row: number) => number;

/**
 * A column, as an array or as a function of the row. NaN is written as an empty cell, and so is a label's code
 * of -1. Text that many rows share is fastest as labels; a `suffix` is a number to write after each.
 */
export type OutputColumn =
  | Float64Array
  | Int32Array
  | ArrayLike<string>
  | { number: Cell }
  | { whole: Cell }
  | { unixMs: Cell }
  | { labels: readonly string[]; code: Cell; suffix?: Cell };

/** Columns by heading. */
export type OutputColumns = Record<string, OutputColumn>;

const CHUNK_ROWS = 2048;
const NO_WHOLE = -2_147_483_648;

/** Only numbers are handed to DuckDB, a vector at a time; it makes the text and the dates from them. */
export async function writeTable(
  file: string,
  format: TableFormat,
  rows: number,
  columns: OutputColumns,
): Promise<void> {
  const connection = await connect();
  const { bindings } = await import('./duckdb.ts');
  const { DOUBLE, DuckDBDataChunk, INTEGER } = await import('./duckdb-types.ts');
  const inputs: { cell: Cell; values: Float64Array<ArrayBuffer> | Int32Array<ArrayBuffer> }[] = [];
  const labelLists: string[] = [];
  const real = (cell: Cell) => `nullif(c${inputs.push({ cell, values: new Float64Array(CHUNK_ROWS) })}, 'NaN'::DOUBLE)`;
  const whole = (cell: Cell) => `nullif(c${inputs.push({ cell, values: new Int32Array(CHUNK_ROWS) })}, ${NO_WHOLE})`;
  const label = (labels: readonly string[], code: Cell) => {
    const list = labelLists.push(JSON.stringify(format === 'csv' ? labels.map(inert) : labels));
    // Lists count from 1, and have nothing at 0.
    return `list_extract($${list}::JSON::VARCHAR[], ${whole(code)} + 1)`;
  };
  const expressionOf = (column: OutputColumn): string => {
    if (column instanceof Float64Array) return real((row) => column[row]);
    if (column instanceof Int32Array) return whole((row) => column[row]);
    if ('number' in column) return real(column.number);
    if ('whole' in column) return whole(column.whole);
    if ('unixMs' in column) return `epoch_ms(${real(column.unixMs)}::BIGINT)`;
    if (!('labels' in column)) return label(Array.from(column), (row) => row);
    return `${label(column.labels, column.code)}${column.suffix ? ` || ${whole(column.suffix)}` : ''}`;
  };
  const selection = Object.entries(columns).map(([name, column]) => `${expressionOf(column)} AS ${quoteName(name)}`);
  const types = inputs.map(({ values }) => (values instanceof Int32Array ? INTEGER : DOUBLE));
  try {
    await connection.run(`CREATE TEMP TABLE output (${types.map((type, index) => `c${index + 1} ${type}`)})`);
    const appender = await connection.createAppender('output');
    const chunk = DuckDBDataChunk.create(types);
    for (let first = 0; first < rows; first += CHUNK_ROWS) {
      const count = Math.min(CHUNK_ROWS, rows - first);
      chunk.rowCount = count;
      for (const [index, { cell, values }] of inputs.entries()) {
        fill(values, cell, first, count);
        const vector = bindings.data_chunk_get_vector(chunk.chunk, index);
        bindings.copy_data_to_vector(vector, 0, values.buffer, 0, count * values.BYTES_PER_ELEMENT);
      }
      appender.appendDataChunk(chunk);
    }
    appender.closeSync();
    await connection.run(`COPY (SELECT ${selection} FROM output) TO ${quoteText(file)} (FORMAT ${format})`, labelLists);
  } finally {
    connection.closeSync();
  }
}

function fill(values: Float64Array | Int32Array, cell: Cell, first: number, count: number): void {
  const none = values instanceof Int32Array ? NO_WHOLE : Number.NaN;
  for (let at = 0; at < count; at++) {
    const value = cell(first + at);
    values[at] = Number.isNaN(value) ? none : value;
  }
}

/** Keeps a spreadsheet from taking text for a formula. */
function inert(text: string): string {
  return /^[=+\-@\t\r]/.test(text) ? `'${text}` : text;
}
