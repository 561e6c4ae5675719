import { createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { InputError } from '@cloudtick/kernel';
import { LIMITS } from '@cloudtick/scenario';
import { bytesOf, type DataFile } from '../data-file.ts';
import { answerTo, type Chunk, joinedAnswerTo } from './answer.ts';
import { quotePath, quoteText } from './database.ts';
import { type Layout, SAMPLE_ROWS } from './layout.ts';

/** From this size on, a thread of its own fetches the rows faster than it takes to start. */
const WORTH_A_THREAD_BYTES = 16_000_000;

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

/** Streams the answer to a query on the file. Give its `width` if all its columns are numbers. */
export async function* query(file: DataFile, sqlFor: (path: string) => string, width?: number): AsyncGenerator<Chunk> {
  // Parquet is read from its end, so it cannot be unpacked on the way.
  const folder = file.isParquet && file.gzipped ? await mkdtemp(join(tmpdir(), 'cloudtick-')) : undefined;
  try {
    const path = folder ? join(folder, 'unpacked.parquet') : resolve(file.path);
    if (folder) await pipeline(bytesOf(file), createWriteStream(path));
    const sql = sqlFor(path);
    yield* width && file.bytes >= WORTH_A_THREAD_BYTES ? joinedAnswerTo(sql, width) : answerTo(sql);
  } catch (cause) {
    throw cause instanceof InputError ? cause : new QueryError((cause as Error).message);
  } finally {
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
