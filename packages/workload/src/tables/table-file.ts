import { resolve } from 'node:path';
import { InputError } from '@cloudtick/kernel';
import type { DuckDBDataChunk } from '@duckdb/node-api';
import { connect, quoteName, quotePath, quoteText } from './database.ts';

/** Some consecutive rows of a query. */
export interface Chunk {
  /** How many rows came before. */
  first: number;
  count: number;
  /** A DOUBLE column, with NaN for an empty cell. */
  numbers(column: number): Float64Array;
  texts(column: number): (string | null)[];
}

/** A delimited text file with a header. */
export class TableFile {
  private constructor(
    readonly file: string,
    /** Trimmed and in lower case. */
    readonly columns: string[],
    private readonly delimiter: string,
  ) {}

  static async open(file: string): Promise<TableFile> {
    const connection = await connect();
    try {
      const sniffed = await connection.runAndReadAll(
        `FROM sniff_csv(${quotePath(resolve(file))}, sample_size = 1, header = true, skip = 0, all_varchar = true, ignore_errors = true, buffer_size = 2100000)`,
      );
      const [{ Columns, Delimiter }] = sniffed.getRowObjectsJS() as {
        Columns: { name: string }[];
        Delimiter: string;
      }[];
      return new TableFile(
        file,
        Columns.map(({ name }) => name.trim().toLowerCase()),
        Delimiter,
      );
    } catch (cause) {
      throw explain(file, cause);
    } finally {
      connection.closeSync();
    }
  }

  /** Where data row `row`, counted from 0, is written. */
  place(row: number): string {
    return `${this.file}:${row + 2}`;
  }

  /** Streams SQL expressions over the columns. Those in `numeric` are parsed as numbers and the rest are text. */
  async *select(expressions: string[], numeric: string[]): AsyncGenerator<Chunk> {
    const types = this.columns.map((name) => `${quoteText(name)}: '${numeric.includes(name) ? 'DOUBLE' : 'VARCHAR'}'`);
    const reader = `read_csv(${quotePath(resolve(this.file))}, auto_detect = false, buffer_size = 2100000, header = true, delim = ${quoteText(this.delimiter)}, columns = {${types}})`;
    const connection = await connect();
    let upcoming: Promise<DuckDBDataChunk | null> | undefined;
    try {
      // With a small buffer each fetch parses about one chunk, in step with whoever consumes them.
      await connection.run(`SET streaming_buffer_size = '16KB'`);
      const result = await connection.stream(`SELECT ${expressions} FROM ${reader}`);
      let first = 0;
      for (let chunk = await result.fetchChunk(); chunk && chunk.rowCount > 0; chunk = await upcoming) {
        upcoming = result.fetchChunk();
        upcoming.catch(() => {});
        yield await view(chunk, first);
        first += chunk.rowCount;
      }
    } catch (cause) {
      throw explain(this.file, cause);
    } finally {
      await upcoming?.catch(() => {});
      connection.closeSync();
    }
  }
}

export function numberOrNaN(column: string): string {
  return `coalesce(${quoteName(column)}, 'NaN'::DOUBLE)`;
}

async function view(chunk: DuckDBDataChunk, first: number): Promise<Chunk> {
  const { bindings } = await import('./duckdb.ts');
  const count = chunk.rowCount;
  return {
    first,
    count,
    numbers(column) {
      const bytes = bindings.vector_get_data(bindings.data_chunk_get_vector(chunk.chunk, column), 8 * count);
      return new Float64Array(bytes.buffer, bytes.byteOffset, count);
    },
    texts: (column) => chunk.getColumnValues(column) as (string | null)[],
  };
}

function explain(file: string, cause: unknown): InputError {
  const { message } = cause as Error;
  const line = /CSV Error on Line: (\d+)/.exec(message)?.[1];
  const detail =
    /^(Error when converting.*|Expected Number of Columns.*)/m.exec(message)?.[1] ?? message.split('\n')[0];
  return new InputError(line ? `${file}:${line}` : file, `cannot be read as a table: ${detail}`);
}
