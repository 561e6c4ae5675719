import { InputError } from '@cloudtick/kernel';
import { LIMITS } from '@cloudtick/scenario';
import { eachLine, quoted } from '../data-file.ts';
import type { Chunk } from './answer.ts';
import { type Field, type NumberField, parseCell, type Spelling } from './fields.ts';
import { isComment } from './layout.ts';
import { explain, QueryError, query, tableSql, textSql } from './query.ts';
import { spellingOf } from './spelling.ts';
import type { Table } from './table.ts';

/** Consecutive rows, as a column for each field. */
export interface Piece {
  /** How many rows came before. */
  first: number;
  count: number;
  columns: (Float64Array | string[])[];
}

const ISO_UTC = String.raw`[12]\d{3}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|\+00(:00)?)?)?`;
const ISO_ZONED = String.raw`[12]\d{3}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?[+-](0\d|1[0-4]):?[0-5]\d`;
const NAN = `'NaN'::DOUBLE`;
const FALL_BACK = `error('not plain')`;

/**
 * Reads the fields of all rows. DuckDB parses for as long as the cells are plain; from the first chunk with one
 * that is not, it only splits the rows, and each cell is parsed here or refused with its line.
 */
export async function* scan(table: Table, fields: Field[]): AsyncGenerator<Piece> {
  const { file, layout } = table;
  let first = 0;
  let seen = 0;
  try {
    const spelling = await spellingOf(table, fields);
    // Unless lenient, DuckDB drops a last line that is past its limit, and says nothing.
    const mayEndLong =
      layout.syntax === 'delimited' && file.bytes > LIMITS.lineBytes && !/[\r\n]/.test(file.tail.trim());
    try {
      if ((spelling.mark || spelling.leansToPoint) && !mayEndLong) {
        const width = fields.some(({ kind }) => kind === 'text') ? undefined : fields.length;
        for await (const chunk of query(file, (path) => plainSql(table, fields, spelling, path), width)) {
          const columns = fields.map((field, at) =>
            field.kind === 'text' ? chunk.texts(at) : scaled(chunk.numbers(at), field),
          );
          if (hasEmptyRow(columns, chunk.count)) throw new QueryError();
          yield { first, count: chunk.count, columns };
          first += chunk.count;
        }
        return;
      }
    } catch (cause) {
      if (!(cause instanceof QueryError)) throw cause;
    }
    await checkQuotes(table);
    // No row was passed over so far, so the rows given are the rows seen.
    seen = first;
    const rows = (path: string) =>
      `SELECT ${carefulSql(table, fields)} FROM (FROM ${tableSql(file, layout, path, { lenient: true })} OFFSET ${seen})`;
    for await (const chunk of query(file, rows)) {
      const piece = parseChunk(table, fields, spelling, chunk, first, seen);
      if (piece.count > 0) yield piece;
      first += piece.count;
      seen += chunk.count;
    }
  } catch (cause) {
    throw explain(file.path, cause);
  }
}

function plainSql({ file, layout }: Table, fields: Field[], { mark }: Spelling, path: string): string {
  const columnsOf = (...kinds: string[]) =>
    fields.filter(({ kind }) => kinds.includes(kind)).map(({ column }) => column);
  const texts = columnsOf('text', 'date');
  const numeric = columnsOf('number', 'measure', 'span').filter((column) => !texts.includes(column));
  const isDelimited = layout.syntax === 'delimited';
  const dense = numeric.filter(
    (column) => isDelimited && fields.some((field) => field.column === column && 'isDense' in field && field.isDense),
  );
  const cells = fields.map((field) => {
    if (dense.includes(field.column)) return `c${field.column}`;
    if (field.column < 0) return field.kind === 'text' ? `''` : NAN;
    const text = cellSql(layout, field);
    if (field.kind === 'text') return text;
    if (field.kind === 'date') return dateSql(text);
    return `coalesce(${layout.syntax === 'json' ? text : `c${field.column}`}::DOUBLE, ${NAN})`;
  });
  // Splitting is faster with no quotes to heed, and one that turns up in a number or round a delimiter is an error.
  const isQuoted = layout.isQuoted && (texts.length > 0 || file.head.includes('"'));
  const source = tableSql(file, { ...layout, isQuoted }, path, {
    numeric,
    dense,
    decimalMark: mark === 'comma' ? ',' : '.',
  });
  // One comparison finds a first cell that starts with # or with a space.
  const mayBeComment = isDelimited && !numeric.includes(0);
  return `SELECT ${cells} FROM ${source} ${mayBeComment ? `WHERE if(c0 < '$', ${FALL_BACK}, true)` : ''}`;
}

/** The library reads other dates too, but drops their zones or takes the machine's. Slurm has words for no date. */
function dateSql(text: string): string {
  const ms = (type: string) => `(epoch_us(${text}::${type}) // 1000)::DOUBLE`;
  return `CASE WHEN regexp_full_match(${text}, '${ISO_UTC}') THEN ${ms('TIMESTAMP')}
    WHEN regexp_full_match(${text}, '${ISO_ZONED}') THEN ${ms('TIMESTAMPTZ')}
    WHEN ${text} IS NULL OR ${text} IN ('None', 'Unknown') THEN ${NAN} ELSE ${FALL_BACK} END`;
}

function cellSql(layout: Table['layout'], field: Field): string {
  const clock = field.kind === 'date' ? field.clockColumn : undefined;
  const text = textSql(layout, field.column);
  return clock === undefined ? text : `(trim(${text}) || ' ' || trim(${textSql(layout, clock)}))`;
}

function scaled(values: Float64Array, { kind, factor = 1, offset = 0 }: NumberField): Float64Array {
  return kind === 'date' || (factor === 1 && offset === 0) ? values : values.map((value) => value * factor + offset);
}

function hasEmptyRow(columns: Piece['columns'], count: number): boolean {
  const isEmpty = (cell: string | number) => cell === '' || Number.isNaN(cell);
  const [leader] = columns;
  if (!(Array.isArray(leader) ? leader.includes('') : leader.includes(Number.NaN))) return false;
  for (let row = 0; row < count; row++) {
    if (columns.every((column) => isEmpty(column[row]))) return true;
  }
  return false;
}

const OPEN_QUOTE = 'a quote is opened here and not closed';

/** When lenient, DuckDB drops all that follows a quote which is never closed, and says nothing. */
async function checkQuotes({ file, layout }: Table): Promise<void> {
  if (!layout.isQuoted) return;
  const opening = `(^|[${layout.delimiter}]) ?"`;
  const [opens, closed] = [new RegExp(opening), new RegExp(`${opening}([^"]|"")*"(?!")`, 'g')];
  let openedAt = 0;
  await eachLine(file, (line, number) => {
    if (number <= layout.linesAbove || !line.includes('"')) return;
    openedAt = opens.test((openedAt ? `" ${line}` : line).replace(closed, '')) ? openedAt || number : 0;
  });
  if (openedAt) throw new InputError(`${file.path}:${openedAt}`, OPEN_QUOTE);
}

enum Shape {
  FINE,
  BLANK,
  TOO_WIDE,
  OPEN_QUOTE,
}

/** The fields as text, then each row's shape and its first cell. */
function carefulSql({ layout }: Table, fields: Field[]): string[] {
  const cells = fields.map((field) => (field.column < 0 ? `''` : cellSql(layout, field)));
  if (layout.syntax !== 'delimited') return [...cells, `${Shape.FINE}::DOUBLE`, `''`];
  const width = layout.headings.length;
  const whole = `concat(${Array.from({ length: width + 2 }, (_, column) => `c${column}`)})`;
  // A stray quote takes in the rows up to the next one, with their delimiters.
  const swallowed = String.raw`'[\r\n][^\r\n]*([${layout.delimiter}][^\r\n]*){${Math.min(width - 1, 500)}}|\n$'`;
  const shape = `CASE WHEN regexp_full_match(${whole}, '\\s*') THEN ${Shape.BLANK}
    WHEN regexp_matches(${whole}, ${swallowed}) THEN ${Shape.OPEN_QUOTE}
    WHEN trim(concat(c${width}, c${width + 1})) != '' THEN ${Shape.TOO_WIDE} ELSE ${Shape.FINE} END::DOUBLE`;
  return [...cells, shape, `if(c0[1] IN ('#', chr(96)), c0, NULL)`];
}

/** `seen` of the file's rows came before this chunk, and `first` of them were given. */
function parseChunk(
  table: Table,
  fields: Field[],
  spelling: Spelling,
  chunk: Chunk,
  first: number,
  seen: number,
): Piece {
  const texts = fields.map((_, at) => chunk.texts(at));
  const shapes = chunk.numbers(fields.length);
  const openings = chunk.texts(fields.length + 1);
  const columns = fields.map(({ kind }): Piece['columns'][number] =>
    kind === 'text' ? [] : new Float64Array(chunk.count),
  );
  let count = 0;
  for (let row = 0; row < chunk.count; row++) {
    const refuse = (problem: string, mend?: string) => new InputError(table.place(first + count), problem, mend);
    if (shapes[row] === Shape.OPEN_QUOTE) throw refuse(OPEN_QUOTE);
    // An id may start with # as well, but a comment does not fill the other columns.
    const isRemark =
      isComment(openings[row]) ||
      (/^#[a-z]+\b(?![/!?])/i.test(openings[row]) && texts.every((cells, at) => fields[at].column <= 0 || !cells[row]));
    if (isRemark || (shapes[row] === Shape.BLANK && !table.keepsBlankRows)) {
      table.passOver(seen + row);
      continue;
    }
    if (shapes[row] === Shape.TOO_WIDE && !table.allowsExtraCells) {
      const mend = `A cell that holds ${quoted(table.layout.delimiter)} must be in quotes.`;
      throw refuse(`has more cells than the ${table.layout.headings.length} columns of the table`, mend);
    }
    for (const [at, field] of fields.entries()) {
      const value = field.kind === 'text' ? texts[at][row] : parseCell(texts[at][row], field, spelling);
      if (Array.isArray(value)) throw refuse(`${table.label(field.column)}: ${value[0]}`, value[1]);
      columns[at][count] = value;
    }
    count++;
  }
  return { first, count, columns: columns.map((column) => column.slice(0, count)) };
}
