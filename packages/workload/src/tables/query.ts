import { createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { InputError } from '@cloudtick/kernel';
import { LIMITS } from '@cloudtick/scenario';
import type { DataChunk } from '@duckdb/node-bindings';
import { bytesOf, type DataFile } from '../data-file.ts';
import { textsOf } from './cell-texts.ts';
import { connect, quotePath, quoteText } from './database.ts';
import { type Layout, SAMPLE_ROWS } from './layout.ts';

/** Some consecutive rows of a query's answer. */
export interface Chunk {
  count: number;
  /** A DOUBLE column with no NULL in it. */
  numbers(column: number): Float64Array;
  /** A VARCHAR column, trimmed, with '' for NULL. */
  texts(column: number): string[];
}

/** DuckDB would not give the rows, for the reason in the message. */
export class QueryError extends Error {}

export interface Parsing {
  /** Columns to parse as numbers; the rest are text. */
  numeric?: number[];
  /** Those of them in which an empty cell is an error. */
  dense?: number[];
  decimalMark?: string;
  /** Lets rows be short and line ends be mixed, and adds two columns for cells past the header's last.
   * It then no longer reports a quote that is left open. */
  lenient?: boolean;
}

/** The file as an SQL table whose columns are c0, c1 and so on. */
export function tableSql(file: DataFile, layout: Layout, path: string, parsing: Parsing = {}): string {
  const { numeric = [], dense = [], decimalMark = '.', lenient = false } = parsing;
  const names = layout.headings.map((_, column) => `c${column}`);
  if (layout.syntax !== 'delimited') return `${typedSql(file, path)} AS rows(${names})`;
  if (lenient) names.push(`c${names.length}`, `c${names.length + 1}`);
  const types = names.map((name, column) => `${name}: '${numeric.includes(column) ? 'DOUBLE' : 'VARCHAR'}'`);
  const quote = layout.isQuoted ? `'"'` : `''`;
  return `read_csv(${quotePath(path)}, ${packing(file)}, auto_detect = false, header = false, columns = {${types}},
    skip = ${layout.linesAbove}, delim = ${quoteText(layout.delimiter)}, quote = ${quote}, escape = ${quote},
    decimal_separator = '${decimalMark}', max_line_size = ${LIMITS.lineBytes}, buffer_size = ${LIMITS.lineBytes + 100_000}
    ${dense.length > 0 ? `, force_not_null = [${dense.map((column) => `'c${column}'`)}]` : ''}
    ${lenient ? ', strict_mode = false, null_padding = true, parallel = false' : ''})`;
}

function packing({ gzipped }: DataFile): string {
  return `compression = '${gzipped ? 'gzip' : 'uncompressed'}', hive_partitioning = false`;
}

function typedSql(file: DataFile, path: string): string {
  if (file.isParquet) return `read_parquet(${quotePath(path)}, hive_partitioning = false)`;
  // Dates stay text, as the library would guess their order and drop their zones.
  const noDates = `dateformat = 'no %Y', timestampformat = 'no %Y'`;
  return `read_json(${quotePath(path)}, ${packing(file)}, records = true, maximum_depth = 1, ${noDates})`;
}

/** The columns and first rows of a Parquet file or of JSON records. */
export async function typedLayout(file: DataFile): Promise<Layout> {
  const headings: string[] = [];
  for await (const chunk of query(file, (path) => `SELECT column_name FROM (DESCRIBE FROM ${typedSql(file, path)})`))
    headings.push(...chunk.texts(0));
  if (headings.length > LIMITS.columns)
    throw new InputError(file.path, `is past the limit of ${LIMITS.columns} columns`);
  const syntax = file.isParquet ? 'parquet' : 'json';
  const layout: Layout = { syntax, delimiter: ',', isQuoted: false, linesAbove: 0, headings, sample: [] };
  // A few bytes of Parquet can stand for any number of rows, but its footer says how many.
  if (file.isParquet) {
    for await (const chunk of query(
      file,
      (path) => `SELECT num_rows::DOUBLE FROM parquet_file_metadata(${quotePath(path)})`,
    ))
      if (chunk.numbers(0)[0] > LIMITS.tasks)
        throw new InputError(file.path, `is past the limit of ${LIMITS.tasks} rows`);
  }
  const cells = headings.map((_, column) => textSql(layout, column));
  for await (const chunk of query(
    file,
    (path) => `SELECT ${cells} FROM ${tableSql(file, layout, path)} LIMIT ${SAMPLE_ROWS}`,
  )) {
    const columns = headings.map((_, column) => chunk.texts(column));
    for (let row = 0; row < chunk.count; row++) layout.sample.push(columns.map((texts) => texts[row]));
  }
  return layout;
}

export function textSql({ syntax }: Layout, column: number): string {
  return syntax === 'json' ? `(c${column}::JSON ->> '$')` : `c${column}::VARCHAR`;
}

/** Streams the answer to a query on the file. DuckDB works on the next chunk while the caller has this one. */
export async function* query(file: DataFile, sqlFor: (path: string) => string): AsyncGenerator<Chunk> {
  const { duckdb, connection } = await connect();
  // Parquet is read from its end, so it cannot be unpacked on the way.
  const folder = file.isParquet && file.gzipped ? await mkdtemp(join(tmpdir(), 'cloudtick-')) : undefined;
  let upcoming: Promise<DataChunk | null> | undefined;
  try {
    const path = folder ? join(folder, 'unpacked.parquet') : resolve(file.path);
    if (folder) await pipeline(bytesOf(file), createWriteStream(path));
    // With a small buffer each fetch parses about one chunk, in step with whoever consumes them.
    await duckdb.query(connection, `SET streaming_buffer_size = '16KB'`);
    const statement = await duckdb.prepare(connection, sqlFor(path));
    const result = await duckdb
      .execute_prepared_streaming(statement)
      .finally(() => duckdb.destroy_prepare_sync(statement));
    for (let chunk = await duckdb.fetch_chunk(result); chunk; chunk = await upcoming) {
      const rows = chunk;
      const count = duckdb.data_chunk_get_size(rows);
      if (count === 0) break;
      upcoming = duckdb.fetch_chunk(result);
      upcoming.catch(() => {});
      yield {
        count,
        numbers(column) {
          const bytes = duckdb.vector_get_data(duckdb.data_chunk_get_vector(rows, column), 8 * count);
          return new Float64Array(bytes.buffer, bytes.byteOffset, count);
        },
        texts: (column) => textsOf(duckdb, duckdb.data_chunk_get_vector(rows, column), count),
      };
    }
  } catch (cause) {
    throw cause instanceof InputError ? cause : new QueryError((cause as Error).message);
  } finally {
    await upcoming?.catch(() => {});
    duckdb.disconnect_sync(connection);
    if (folder) await rm(folder, { recursive: true, force: true });
  }
}

/** For `catch`: DuckDB's complaint as bad input. */
export function explain(path: string, cause: unknown): unknown {
  if (!(cause instanceof QueryError)) return cause;
  const { message } = cause;
  const line = /CSV Error on Line: (\d+)/.exec(message)?.[1];
  const place = line ? `${path}:${line}` : path;
  if (message.includes('Invalid unicode')) return new InputError(place, 'is not UTF-8 text', 'Save it as "CSV UTF-8".');
  if (/Maximum line size|buffer size/i.test(message))
    return new InputError(
      place,
      `is past the limit of ${LIMITS.lineBytes / 1e6} MB for a line`,
      'Is a quote left open?',
    );
  const detail = /^(Value with unterminated quote|Expected Number of Columns).*/m.exec(message)?.[0];
  const reason = (detail ?? message.split('\n')[0]).slice(0, 300).replace(/\p{Cc}/gu, ' ');
  return new InputError(place, `cannot be read as a table: ${reason}`);
}
