// This loads DuckDB, so it is only ever imported dynamically.
import { DOUBLE, DuckDBDataChunk, VARCHAR } from '@duckdb/node-api';
import { connect, quoteName, quoteText } from './database.ts';
import { bindings } from './duckdb.ts';
import type { Source } from './write-table.ts';

const CHUNK_ROWS = 2048;

/** Each column is handed over as doubles or as text, and given its type and its nulls in SQL. */
const TYPED: Record<Source['kind'], (column: string) => string> = {
  number: (column) => `nullif(${column}, 'NaN'::DOUBLE)`,
  whole: (column) => `${TYPED.number(column)}::INTEGER`,
  unixMs: (column) => `epoch_ms(${TYPED.number(column)}::BIGINT)`,
  label: (column) => `nullif(${column}, '')`,
};

export async function writeParquet(file: string, rows: number, sources: Source[]): Promise<void> {
  const types = sources.map(({ kind }) => (kind === 'label' ? VARCHAR : DOUBLE));
  const connection = await connect();
  try {
    await connection.run(`CREATE TEMP TABLE output (${types.map((type, index) => `c${index} ${type}`)})`);
    const appender = await connection.createAppender('output');
    const chunk = DuckDBDataChunk.create(types);
    const numbers = new Float64Array(CHUNK_ROWS);
    for (let first = 0; first < rows; first += CHUNK_ROWS) {
      const count = Math.min(CHUNK_ROWS, rows - first);
      chunk.reset();
      chunk.rowCount = count;
      for (const [index, { kind, cell, labels, suffix }] of sources.entries()) {
        const vector = bindings.data_chunk_get_vector(chunk.chunk, index);
        for (let at = 0; at < count; at++) numbers[at] = cell(first + at);
        if (kind !== 'label') bindings.copy_data_to_vector(vector, 0, numbers.buffer, 0, 8 * count);
        for (let at = 0; kind === 'label' && at < count; at++) {
          const text =
            numbers[at] < 0 ? '' : labels[numbers[at]] + (suffix ? suffix.text + suffix.number(first + at) : '');
          bindings.vector_assign_string_element(vector, at, text);
        }
      }
      appender.appendDataChunk(chunk);
    }
    appender.closeSync();
    const selection = sources.map(({ heading, kind }, index) => `${TYPED[kind](`c${index}`)} AS ${quoteName(heading)}`);
    await connection.run(`COPY (SELECT ${selection} FROM output) TO ${quoteText(file)} (FORMAT parquet)`);
  } finally {
    connection.closeSync();
  }
}
