import { connect, quoteName, quoteText } from './database.ts';

export type TableFormat = 'csv' | 'parquet';

/** Columns by heading. A NaN is written as an empty cell. */
export type OutputColumns = Record<string, Float64Array | Int32Array | ArrayLike<string>>;

export async function writeTable(
  file: string,
  format: TableFormat,
  rows: number,
  columns: OutputColumns,
): Promise<void> {
  const entries = Object.entries(columns);
  const typeOf = (column: OutputColumns[string]) =>
    column instanceof Float64Array ? 'DOUBLE' : column instanceof Int32Array ? 'INTEGER' : 'VARCHAR';
  const connection = await connect();
  try {
    await connection.run(
      `CREATE TEMP TABLE output (${entries.map(([name, column]) => `${quoteName(name)} ${typeOf(column)}`)})`,
    );
    const appender = await connection.createAppender('output');
    for (let row = 0; row < rows; row++) {
      for (const [, column] of entries) {
        const cell = column[row];
        if (typeof cell === 'string') appender.appendVarchar(format === 'csv' ? inert(cell) : cell);
        else if (Number.isNaN(cell)) appender.appendNull();
        else appender.appendDouble(cell);
      }
      appender.endRow();
    }
    appender.closeSync();
    await connection.run(`COPY output TO ${quoteText(file)} (FORMAT ${format})`);
  } finally {
    connection.closeSync();
  }
}

/** Keeps a spreadsheet from taking text for a formula. */
function inert(text: string): string {
  return /^[=+\-@\t\r]/.test(text) ? `'${text}` : text;
}
