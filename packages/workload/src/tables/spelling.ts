import type { Field, Spelling } from './fields.ts';
import { type DecimalMark, decimalMarkOf } from './numbers.ts';
import { query, tableSql, textSql } from './query.ts';
import type { Table } from './table.ts';
import { type DateOrder, needsDateOrder } from './times.ts';

/** What the options and the table itself say about how these fields are spelt. */
export async function spellingOf(table: Table, fields: Field[]): Promise<Spelling> {
  const { layout, options } = table;
  const numbers = fields
    .filter(({ kind }) => kind !== 'text' && kind !== 'date')
    .map(({ column }) => table.sampleOf(column));
  const dates = fields.filter(({ kind }) => kind === 'date');
  const needsOrder = dates.some(({ column }) => table.sampleOf(column).some(needsDateOrder));
  const mayGroup = (cells: string[]) =>
    cells.some((cell) => cell.includes('.')) && cells.some((cell) => /^\d{1,3}$/.test(cell));
  return {
    mark: options.decimal ?? decimalMarkOf(numbers.flat()) ?? markBetweenSemicolons(table, numbers.flat()),
    leansToPoint: layout.delimiter === ',' || (layout.delimiter !== ';' && !numbers.some(mayGroup)),
    order: options.dateOrder ?? (needsOrder ? await dateOrderOf(table, dates) : undefined),
  };
}

/** Spreadsheets write semicolons exactly where the decimal mark is a comma. */
function markBetweenSemicolons({ layout, notes }: Table, cells: string[]): DecimalMark | undefined {
  const example = cells.find((cell) => /^\d+,\d+$/.test(cell));
  if (layout.delimiter !== ';' || example === undefined) return undefined;
  notes.add(`${example} is taken to have a decimal comma, as it stands between semicolons; --decimal says otherwise`);
  return 'comma';
}

/** One date past the twelfth of its month, anywhere in the file, settles the order of all. */
async function dateOrderOf({ file, layout }: Table, dates: Field[]): Promise<DateOrder | undefined> {
  const passesTwelve = (part: number) =>
    dates
      .filter(({ column }) => column >= 0)
      .map(
        ({ column }) =>
          String.raw`try_cast(regexp_extract(${textSql(layout, column)}, '^\D*(\d\d?)[-/.](\d\d?)[-/.]', ${part}) AS INTEGER) > 12`,
      )
      .join(' OR ');
  const counts = [1, 2].map((part) => `count(*) FILTER (${passesTwelve(part)})::DOUBLE`);
  let lead = 0;
  for await (const chunk of query(
    file,
    (path) => `SELECT ${counts} FROM ${tableSql(file, layout, path, { lenient: true })}`,
  ))
    lead = chunk.numbers(0)[0] - chunk.numbers(1)[0];
  return lead === 0 ? undefined : lead > 0 ? 'dmy' : 'mdy';
}
