import { quoted } from '../data-file.ts';
import { type DecimalMark, isMissing, numberIn, unformatted } from './numbers.ts';
import { clockSpanIn, type DateOrder, dateIn, isDate } from './times.ts';

/** One thing to take from each row. A missing cell, and every cell of a missing column, gives '' or NaN. */
export type Field = TextField | NumberField;

export interface TextField {
  kind: 'text';
  column: number;
}

export interface NumberField {
  /** A `measure` may be formatted, as in `1.2K req/s`. A `span` may be written `hh:mm:ss`. */
  kind: 'number' | 'measure' | 'span' | 'date';
  column: number;
  /** Says that empty cells are not expected, which makes a clean file quicker to read. */
  isDense?: boolean;
  /** Holds the time of day, where the date has none. */
  clockColumn?: number;
  /** What a plain number is multiplied by, and what is then added. */
  factor?: number;
  offset?: number;
}

/** How one table spells its cells, as far as is known. */
export interface Spelling {
  mark: DecimalMark | undefined;
  /** Whether `1.234` has a decimal point when nothing says otherwise. */
  leansToPoint: boolean;
  order: DateOrder | undefined;
}

/** Why a cell has no value. */
export type Fault = [problem: string, mend?: string];

export function parseCell(cell: string, field: NumberField, spelling: Spelling): number | Fault {
  if (isMissing(cell)) return Number.NaN;
  if (field.kind === 'date') return dateIn(cell, spelling.order) ?? dateFault(cell, spelling);
  if (field.kind === 'span' && /:.*:/.test(cell)) return clockSpanIn(cell) ?? [`${quoted(cell)} is not a duration`];
  const [digits, prefix] = field.kind === 'measure' ? unformatted(cell) : [cell, 1];
  const value = parseNumber(digits, spelling);
  return typeof value === 'number' ? value * prefix * (field.factor ?? 1) + (field.offset ?? 0) : value;
}

function parseNumber(cell: string, { mark, leansToPoint }: Spelling): number | Fault {
  const usual = numberIn(cell, mark ?? 'point');
  if (usual !== undefined && (mark || !(leansToPoint ? /,/ : /[.,]/).test(cell))) return usual;
  const other = numberIn(cell, mark === 'comma' ? 'point' : 'comma');
  if (mark && other !== undefined)
    return [`${quoted(cell)} does not have the decimal ${mark} of the other numbers`, 'Use one mark throughout.'];
  if (usual !== undefined && other !== undefined) {
    const mend = 'Say which with --decimal point or --decimal comma (in a scenario, "decimal").';
    return [`${quoted(cell)} could mean ${usual} or ${other}`, mend];
  }
  return usual ?? other ?? [`${quoted(cell)} is not a number`, 'Write plain digits, with no unit or words.'];
}

function dateFault(cell: string, { order }: Spelling): Fault {
  if (!isDate(cell))
    return [`${quoted(cell)} is not a time`, 'Write it like 2025-01-31 14:05:00, with a zone like +01:00 or none.'];
  return [
    order
      ? `${quoted(cell)} is not a date in the order ${order}`
      : `${quoted(cell)} could have its day or its month first`,
    'Say which comes first with --date-order dmy or --date-order mdy (in a scenario, "dateOrder").',
  ];
}
