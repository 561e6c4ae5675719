import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { DAY_MS, InputError, suggest } from '@cloudtick/kernel';
import type { TraceOptions } from '@cloudtick/scenario';
import { type DataFile, openDataFile, quoted } from '../data-file.ts';
import type { Field, NumberField, TextField } from './fields.ts';
import { findLayout, isValue, type Layout } from './layout.ts';
import { isMissing, isNumber, numberIn } from './numbers.ts';
import { explain, typedLayout } from './query.ts';
import { type Piece, scan } from './scan.ts';
import { epochUnitOf, isDate, TIME_UNITS_MS, unitInName } from './times.ts';

/** Finding a row's line takes a second reading; in a larger file an error gives the row's number instead. */
const LINE_SEARCH_BYTES = 200_000_000;
/** Spreadsheets count days from the end of 1899. */
const SPREADSHEET_EPOCH_MS = -25_569 * DAY_MS;

export type SpellingOptions = Pick<TraceOptions, 'dateOrder' | 'decimal' | 'timeUnit'>;
/** A column's name, or its position from 0. */
export type ColumnRef = string | number;
export type Row<Fields> = { [Key in keyof Fields]: Fields[Key] extends TextField ? string : number };

/** A heading in lower case, with one underscore for whatever stands between its words. */
export function nameOf(heading: string): string {
  return (
    heading
      .toLowerCase()
      .replace(/%/g, ' percent ')
      .match(/[\p{L}\p{N}]+/gu)
      ?.join('_') ?? ''
  );
}

export async function openTable(file: string | DataFile, options: SpellingOptions = {}): Promise<Table> {
  const data = typeof file === 'string' ? await openDataFile(file) : file;
  if (!data.isParquet && !/^\s*(\[\s*)?\{/.test(data.head)) return new Table(data, findLayout(data), options);
  const layout = await typedLayout(data).catch((cause) => Promise.reject(explain(data.path, cause)));
  return new Table(data, layout, options);
}

/** A table in delimited text, Parquet or JSON records, however its cells are spelt. */
export class Table {
  /** The `nameOf` each heading. */
  readonly names: string[];
  /** What was taken for granted about its columns. */
  readonly notes = new Set<string>();
  /** For a table whose last column is free text, which may hold the delimiter. */
  allowsExtraCells = false;
  /** For a table where a row's position is its time. A line with nothing at all on it is still no row. */
  keepsBlankRows = false;
  /** Rows of the file that were blank or comments, in order. */
  private readonly passedOver: number[] = [];

  constructor(
    readonly file: DataFile,
    readonly layout: Layout,
    readonly options: SpellingOptions,
  ) {
    this.names = layout.headings.map(nameOf);
  }

  get hasHeader(): boolean {
    return this.names.some(Boolean);
  }

  has(...names: string[]): boolean {
    return names.every((name) => this.names.includes(name));
  }

  /** Refuses the table unless it has all these columns. */
  require(names: string[], mend?: string): void {
    const missing = names.find((name) => !this.has(name));
    if (missing) throw this.headerError(`has no "${missing}" column`, mend);
  }

  /** For a column that is never headed by a number or a time: such a header is a first row with a bad cell. */
  checkHeading(column: number): void {
    const { headings } = this.layout;
    // Pandas heads columns that have no names with their numbers.
    if (isValue(headings[column]) && headings[column] !== String(column))
      throw this.headerError(`is neither a header nor a sound row: ${quoted(headings.join())}`);
  }

  /** The column that a user means by a heading, or by a number from 1. */
  choose(wanted: string | number): number {
    const { headings } = this.layout;
    const exact = headings.indexOf(String(wanted));
    if (exact !== headings.lastIndexOf(String(wanted)))
      throw this.headerError(`has two columns headed ${quoted(String(wanted))}`, 'Choose by number, from 1.');
    const column = exact >= 0 ? exact : this.find([nameOf(String(wanted)) || '?']);
    if (column >= 0) return column;
    if (Number.isInteger(+wanted) && +wanted >= 1 && +wanted <= headings.length) return +wanted - 1;
    const labels = headings.map((_, at) => this.label(at));
    throw this.headerError(`has no column ${quoted(String(wanted))}`, suggest(String(wanted), labels));
  }

  /** What messages call a column. */
  label(column: number): string {
    const heading = this.layout.headings[column];
    return heading ? quoted(heading).slice(1, -1) : `column ${column + 1}`;
  }

  /** The column's first cells, but for missing ones. */
  sampleOf(column: number): string[] {
    return this.layout.sample.map((cells) => cells[column] ?? '').filter((cell) => !isMissing(cell));
  }

  /** What most of the column's first cells are. */
  contentOf(column: number): 'dates' | 'numbers' | 'text' | 'nothing' {
    const cells = this.sampleOf(column);
    if (cells.length === 0) return 'nothing';
    const dates = cells.filter(isDate).length;
    const numbers = cells.filter(isNumber).length;
    // 20250131 is both, and a date only if the whole column is.
    if (2 * dates >= cells.length && (numbers < dates || dates === cells.length)) return 'dates';
    return 2 * numbers >= cells.length ? 'numbers' : 'text';
  }

  /** Each of these reads the first of `columns` that the table has. */
  text(...columns: ColumnRef[]): TextField {
    return { kind: 'text', column: this.find(columns) };
  }

  number(...columns: ColumnRef[]): NumberField {
    return { kind: 'number', column: this.find(columns) };
  }

  /** A length of time, in ms. Its heading's unit outranks `timeUnit`, which may be meant for the dates beside it. */
  span(...columns: ColumnRef[]): NumberField {
    const column = this.find(columns);
    const unit = unitInName(this.names[column] ?? '') ?? this.options.timeUnit ?? this.namedUnit(column);
    return { kind: 'span', column, factor: TIME_UNITS_MS[unit] };
  }

  /** An instant in ms: since 1970 for a date or a Unix time, and otherwise on the file's own clock. */
  time(...columns: ColumnRef[]): NumberField {
    const column = this.find(columns);
    const cells = this.sampleOf(column);
    const { timeUnit } = this.options;
    if (this.contentOf(column) !== 'numbers' && !(timeUnit && cells.every(isNumber))) return { kind: 'date', column };
    const values = cells.map((cell) => numberIn(cell, 'point') ?? numberIn(cell, 'comma') ?? 0).sort((a, b) => a - b);
    const typical = values[values.length >> 1];
    const mayBeDays = values[0] > 32_000 && values[values.length - 1] < 60_000;
    const isBare = !timeUnit && !unitInName(this.names[column]);
    if (mayBeDays && isBare && values[values.length - 1] - values[0] <= values.length) {
      const mend = 'Say which with --time-unit d or --time-unit s (in a scenario, "timeUnit").';
      throw this.headerError(`${this.label(column)}: ${cells[0]} could be a spreadsheet's date, or seconds`, mend);
    }
    const unit = timeUnit ?? epochUnitOf(typical) ?? this.namedUnit(column);
    const offset = unit === 'd' && mayBeDays ? SPREADSHEET_EPOCH_MS : 0;
    return { kind: 'number', column, factor: TIME_UNITS_MS[unit], offset };
  }

  /** The rows piece by piece, as a column for each field. Blank rows and comments are left out. */
  pieces(fields: Field[]): AsyncGenerator<Piece> {
    const lastLine = this.file.tail.match(/[^\r\n]*[^\s,;|"][^\r\n]*/g)?.at(-1) ?? '';
    if (
      this.layout.syntax === 'delimited' &&
      /^[\s",;|]*((grand )?totals?|sum):?"?\s*[,;|\t][^a-df-z]*$/i.test(lastLine)
    )
      throw new InputError(this.file.path, `ends in a row of totals: ${quoted(lastLine)}`, 'Delete that row.');
    this.passedOver.length = 0;
    return scan(this, fields);
  }

  /** Calls `visit` for each row, with its number for `place`. The row object is reused. */
  async each<Fields extends Record<string, Field>>(
    fields: Fields,
    visit: (row: Row<Fields>, number: number) => void,
  ): Promise<void> {
    const row: Record<string, string | number> = Object.fromEntries(
      Object.entries(fields).map(([key, { kind }]) => [key, kind === 'text' ? '' : Number.NaN]),
    );
    const keys = Object.keys(fields).filter((key) => fields[key].column >= 0);
    for await (const { first, count, columns } of this.pieces(keys.map((key) => fields[key]))) {
      for (let at = 0; at < count; at++) {
        for (let key = 0; key < keys.length; key++) row[keys[key]] = columns[key][at];
        visit(row as Row<Fields>, first + at);
      }
    }
  }

  passOver(fileRow: number): void {
    this.passedOver.push(fileRow);
  }

  /** The file and line of a row, counted from 0 among those that were read. */
  place(row: number): string {
    const { path, bytes, gzipped } = this.file;
    let left = this.passedOver.reduce((fileRow, passed) => fileRow + Number(passed <= fileRow), row);
    if (this.layout.syntax !== 'delimited' || bytes > LINE_SEARCH_BYTES) return `${path}, row ${left + 1}`;
    const text = (gzipped ? gunzipSync(readFileSync(path)) : readFileSync(path)).toString('latin1');

    let [number, inQuotes] = [0, false];
    for (const [, line] of text.matchAll(/([^\r\n]*)(?:\r\n|\r|\n|$)/g)) {
      if (++number <= this.layout.linesAbove) continue;
      if (!inQuotes && line !== '' && left-- === 0) break;
      if (this.layout.isQuoted && line.includes('"') && line.split('"').length % 2 === 0) inQuotes = !inQuotes;
    }
    return `${path}:${number}`;
  }

  headerError(problem: string, mend?: string): InputError {
    const { linesAbove } = this.layout;
    return new InputError(linesAbove > 0 ? `${this.file.path}:${linesAbove}` : this.file.path, problem, mend);
  }

  private find(columns: ColumnRef[]): number {
    for (const wanted of columns) {
      const column = typeof wanted === 'number' ? wanted : this.names.indexOf(wanted);
      if (typeof wanted === 'string' && column !== this.names.lastIndexOf(wanted))
        throw this.headerError(`has two columns named ${quoted(wanted)}`, 'Rename or delete one.');
      if (column >= 0) return column;
    }
    return -1;
  }

  private namedUnit(column: number): keyof typeof TIME_UNITS_MS {
    const unit = unitInName(this.names[column] ?? '');
    if (!unit && this.contentOf(column) === 'numbers')
      this.notes.add(`${this.label(column)} is taken to be in seconds; --time-unit says otherwise`);
    return unit ?? 's';
  }
}
