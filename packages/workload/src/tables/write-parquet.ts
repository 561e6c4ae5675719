// This loads DuckDB, so it is only ever imported dynamically.
import { CHUNK_ROWS, connect, quoteName, quoteText } from './database.ts';
import { duckdb } from './duckdb.ts';
import type { Cells, Headings, RowWriter } from './write-table.ts';

/** Each column is handed over as doubles or as text, and given its type and its nulls in SQL. */
const TYPED: Record<Headings[string], (column: string) => string> = {
  number: (column) => `nullif(${column}, 'NaN'::DOUBLE)`,
  whole: (column) => `${TYPED.number(column)}::INTEGER`,
  time: (column) => `epoch_ms(${TYPED.number(column)}::BIGINT)`,
  text: (column) => `nullif(${column}, '')`,
};

export async function writeParquet(file: string, rows: number, headings: Headings, writeRow: RowWriter): Promise<void> {
  const types = Object.values(headings).map((kind) => (kind === 'text' ? 'VARCHAR' : 'DOUBLE'));
  const { connection } = await connect();
  try {
    await duckdb.query(connection, `CREATE TEMP TABLE output (${types.map((type, index) => `c${index} ${type}`)})`);
    const appender = duckdb.appender_create(connection, null, 'output');
    const chunk = duckdb.create_data_chunk(types.map((type) => duckdb.create_logical_type(duckdb.Type[type])));
    const cells = new ChunkCells(types.length);
    for (let first = 0; first < rows; first += CHUNK_ROWS) {
      const count = Math.min(CHUNK_ROWS, rows - first);
      duckdb.data_chunk_reset(chunk);
      duckdb.data_chunk_set_size(chunk, count);
      cells.vectors = types.map((_, column) => duckdb.data_chunk_get_vector(chunk, column));
      for (cells.row = 0; cells.row < count; cells.row++) {
        cells.column = 0;
        writeRow(cells, first + cells.row);
      }
      for (const [column, vector] of cells.vectors.entries()) {
        if (types[column] === 'DOUBLE')
          duckdb.copy_data_to_vector(vector, 0, cells.numbers[column].buffer, 0, 8 * count);
      }
      duckdb.append_data_chunk(appender, chunk);
    }
    duckdb.appender_close_sync(appender);
    const selection = Object.entries(headings).map(
      ([heading, kind], index) => `${TYPED[kind](`c${index}`)} AS ${quoteName(heading)}`,
    );
    await duckdb.query(connection, `COPY (SELECT ${selection} FROM output) TO ${quoteText(file)} (FORMAT parquet)`);
  } finally {
    duckdb.disconnect_sync(connection);
  }
}

/** Text goes straight to a chunk's vectors, and numbers are gathered to be copied there at once. */
class ChunkCells implements Cells {
  vectors: ReturnType<typeof duckdb.data_chunk_get_vector>[] = [];
  readonly numbers: Float64Array<ArrayBuffer>[];
  row = 0;
  column = 0;
  private spelt = '';

  constructor(columns: number) {
    this.numbers = Array.from({ length: columns }, () => new Float64Array(CHUNK_ROWS));
  }

  number(value: number): void {
    this.numbers[this.column++][this.row] = value;
  }

  thousandths(count: number): void {
    this.number(count / 1000);
  }

  time(unixMs: number): void {
    this.number(unixMs);
  }

  spell(piece: string): void {
    this.spelt += piece;
  }

  spellWhole(whole: number): void {
    this.spelt += whole;
  }

  text(lastPiece: string): void {
    duckdb.vector_assign_string_element(this.vectors[this.column++], this.row, this.spelt + lastPiece);
    this.spelt = '';
  }

  repeatRun(): boolean {
    return false;
  }

  endRun(): void {}
}
