// This loads DuckDB, so it is only ever imported dynamically.
import { DOUBLE, DuckDBDataChunk, VARCHAR } from '@duckdb/node-api';
import { connect, quoteName, quoteText } from './database.ts';
import { bindings } from './duckdb.ts';
import type { Cells, Headings, RowWriter } from './write-table.ts';

const CHUNK_ROWS = 2048;

/** Each column is handed over as doubles or as text, and given its type and its nulls in SQL. */
const TYPED: Record<Headings[string], (column: string) => string> = {
  number: (column) => `nullif(${column}, 'NaN'::DOUBLE)`,
  whole: (column) => `${TYPED.number(column)}::INTEGER`,
  time: (column) => `epoch_ms(${TYPED.number(column)}::BIGINT)`,
  text: (column) => `nullif(${column}, '')`,
};

export async function writeParquet(file: string, rows: number, headings: Headings, writeRow: RowWriter): Promise<void> {
  const types = Object.values(headings).map((kind) => (kind === 'text' ? VARCHAR : DOUBLE));
  const connection = await connect();
  try {
    await connection.run(`CREATE TEMP TABLE output (${types.map((type, index) => `c${index} ${type}`)})`);
    const appender = await connection.createAppender('output');
    const chunk = DuckDBDataChunk.create(types);
    const cells = new ChunkCells(types.length);
    for (let first = 0; first < rows; first += CHUNK_ROWS) {
      const count = Math.min(CHUNK_ROWS, rows - first);
      chunk.reset();
      chunk.rowCount = count;
      cells.vectors = types.map((_, column) => bindings.data_chunk_get_vector(chunk.chunk, column));
      for (cells.row = 0; cells.row < count; cells.row++) {
        cells.column = 0;
        writeRow(cells, first + cells.row);
      }
      for (const [column, vector] of cells.vectors.entries()) {
        if (types[column] === DOUBLE)
          bindings.copy_data_to_vector(vector, 0, cells.numbers[column].buffer, 0, 8 * count);
      }
      appender.appendDataChunk(chunk);
    }
    appender.closeSync();
    const selection = Object.entries(headings).map(
      ([heading, kind], index) => `${TYPED[kind](`c${index}`)} AS ${quoteName(heading)}`,
    );
    await connection.run(`COPY (SELECT ${selection} FROM output) TO ${quoteText(file)} (FORMAT parquet)`);
  } finally {
    connection.closeSync();
  }
}

/** Text goes straight to a chunk's vectors, and numbers are gathered to be copied there at once. */
class ChunkCells implements Cells {
  vectors: ReturnType<typeof bindings.data_chunk_get_vector>[] = [];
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
    bindings.vector_assign_string_element(this.vectors[this.column++], this.row, this.spelt + lastPiece);
    this.spelt = '';
  }

  repeatRun(): boolean {
    return false;
  }

  endRun(): void {}
}
