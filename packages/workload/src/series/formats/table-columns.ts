import { InputError } from '@cloudtick/kernel';
import { quoted } from '../../data-file.ts';
import type { NumberField } from '../../tables/fields.ts';
import { isValue } from '../../tables/layout.ts';
import type { Table } from '../../tables/table.ts';
import { epochUnitOf } from '../../tables/times.ts';
import { chooseNames, severalSeries } from '../choice.ts';
import type { SeriesContext } from '../series-format.ts';

const TIME_NAME =
  /^(t|ts|ds|when|(unix_?|epoch_?|date_?|sim_?)?time(_?stamp)?|date|epoch|unix|seconds?|minutes?|hours?)(_(utc|unix|epoch|[mun]?s|secs?|seconds|millis|milliseconds|min|minutes|h|hours))?$/;
const CLOCK = /^\d\d?:\d\d/;
/** Headings that say that the rows are jobs, whatever else they hold. */
const JOB_NAME = /^(job|task)_?(id|name)?$|submi|runtime|run_time|elapsed|walltime/;

function columnsOf(table: Table): number[] {
  return [...table.names.keys()];
}

function looksLikeJobs(table: Table): boolean {
  return table.names.some((name) => JOB_NAME.test(name));
}

/** Columns that spaces part would pass for one column, with `60 110` read as 60110. */
export function checkNotSpaced({ table, options, file }: SeriesContext): void {
  const cells = table.sampleOf(0);
  const isSpaced = (cell: string) => cell.includes(' ') && cell.split(/ +/).every(isValue);
  const hasOneHeading = /^[^ ]+$/.test(table.layout.headings[0]);
  if (table.names.length > 1 || hasOneHeading || options.decimal || cells.length === 0 || !cells.every(isSpaced))
    return;
  throw new InputError(
    file.path,
    `has spaces between its cells, as in ${quoted(cells[0])}`,
    'Save it with commas or tabs. If the spaces mark thousands, say so with --decimal comma.',
  );
}

/** The table's times, or nothing if they are to be counted off by `step`. */
export function timeField({ table, options }: SeriesContext): NumberField | undefined {
  const column =
    options.timeColumn === undefined ? findTime(table, options.step !== undefined) : table.choose(options.timeColumn);
  if (column === undefined) {
    if (options.step !== undefined && !options.countRows) return undefined;
    const mend = looksLikeJobs(table)
      ? 'If a row is a job, name its columns: --map submit=HEADING --map runtime=HEADING --map cores=HEADING. For a series, use --time-column or --step.'
      : 'Name one with --time-column, or give the time between rows with --step. A table of jobs needs --map.';
    throw table.headerError(
      `has no column of times among: ${columnsOf(table)
        .slice(0, 20)
        .map((at) => table.label(at))
        .join(', ')}`,
      mend,
    );
  }
  table.checkHeading(column);
  const isClock = (at: number) => table.sampleOf(at).length > 0 && table.sampleOf(at).every((cell) => CLOCK.test(cell));
  const field = table.time(column);
  const lacksClock = field.kind === 'date' && table.sampleOf(column).every((cell) => !cell.includes(':'));
  return { ...field, clockColumn: lacksClock ? columnsOf(table).find(isClock) : undefined };
}

function findTime(table: Table, hasStep: boolean): number | undefined {
  const columns = columnsOf(table);
  const named = columns.filter((at) => TIME_NAME.test(table.names[at]));
  const holdsDates = (at: number) => table.contentOf(at) === 'dates';
  const numbers = (at: number) => (table.contentOf(at) === 'numbers' ? table.sampleOf(at).map(Number) : []);
  const rises = (at: number) =>
    numbers(at).length > 1 && numbers(at).every((time, row, all) => row === 0 || time > all[row - 1]);
  return (
    named.find(holdsDates) ??
    named.find((at) => epochUnitOf(numbers(at)[0])) ??
    columns.find(holdsDates) ??
    // Columns such as "hour" beside a time stamp are features of it.
    named.find((at) => table.names[at].includes('time')) ??
    named[0] ??
    (!hasStep && columns.length > 1 && rises(0) && (!table.hasHeader || epochUnitOf(numbers(0)[0])) ? 0 : undefined)
  );
}

/** The columns to read as values. Several with no word on what to do with them are refused. */
export function valueColumns({ table, options, wantsAll, file }: SeriesContext, time?: NumberField): number[] {
  const parting = Object.keys(options.labels ?? {}).map((key) => table.choose(key));
  const others = columnsOf(table).filter(
    (at) => at !== time?.column && at !== time?.clockColumn && !parting.includes(at),
  );
  if (options.column !== undefined) {
    const labels = others.map((at) => table.label(at));
    const byHeading = (wanted: string) => {
      const names = chooseNames(labels, wanted, file.path);
      return others.filter((_, at) => names.has(labels[at]));
    };
    const chosen = [options.column]
      .flat()
      .map(String)
      .flatMap((wanted) => (wanted.includes('*') ? byHeading(wanted) : [table.choose(wanted)]));
    return [...new Set(chosen)];
  }
  // A column with no heading is a row number, unless there is no header. One that starts empty may fill later.
  const headed = others.filter(
    (at) => table.names[at] !== '' || (!table.hasHeader && table.contentOf(at) !== 'nothing'),
  );
  const mayBeNumbers = (at: number) =>
    table.contentOf(at) === 'numbers' ||
    (table.contentOf(at) === 'nothing' && (table.layout.sample.length > 90 || headed.length === 1));
  const candidates = headed.length === 1 ? headed : headed.filter(mayBeNumbers);
  if (candidates.length === 0 || (looksLikeJobs(table) && candidates.length === 1 && table.names.length > 2))
    throw table.headerError(
      'has no clear column of values',
      'Name one with --column. If a row is a request, use --count-rows; if it is a job, use --map.',
    );
  if (candidates.length > 1 && !options.sum && !wantsAll)
    throw severalSeries(
      candidates.map((at) => table.label(at)),
      file.path,
      '\n  If a row is a request, use --count-rows; if it is a job, use --map.',
    );
  return candidates;
}

/** The columns that may tell series apart: those of text, and any that the options name. */
export function labelColumns(
  { table, options }: SeriesContext,
  time: NumberField | undefined,
  values: number[],
): number[] {
  const named = Object.keys(options.labels ?? {}).map((key) => table.choose(key));
  const isFree = (at: number) => at !== time?.column && at !== time?.clockColumn && !values.includes(at);
  return columnsOf(table).filter((at) => named.includes(at) || (time && isFree(at) && table.contentOf(at) === 'text'));
}
