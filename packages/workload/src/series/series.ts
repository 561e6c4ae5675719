import { InputError, joinRows, pickRows, quantile, SECOND_MS, sortedRows, suggest } from '@cloudtick/kernel';
import type { Series } from '@cloudtick/protocol';
import { LIMITS, type SeriesOptions } from '@cloudtick/scenario';
import { Counts } from '../counts.ts';
import { readHead } from '../head.ts';
import { quoteName } from '../tables/database.ts';
import { numberOrNaN, TableFile } from '../tables/table-file.ts';

/** Epoch seconds reach this in the year 5138; epoch milliseconds passed it in 1973. */
const LEAST_EPOCH_MS = 1e11;

export interface SeriesReading {
  series: Series;
  format: string;
  skipped: Counts;
  mended: Counts;
}

/** Reads a table whose first column is time. A time with no zone is UTC. */
export async function readSeries(file: string, options: SeriesOptions = {}): Promise<SeriesReading> {
  await readHead(file);
  const table = await TableFile.open(file);
  const column = chooseColumn(table, options.column?.toString());
  const time = quoteName(table.columns[0]);
  const epoch = `try_cast(${time} AS DOUBLE)`;
  const unixMs = `coalesce(if(${epoch} < ${LEAST_EPOCH_MS}, ${SECOND_MS}, 1) * ${epoch}, epoch_ms(try_cast(${time} AS TIMESTAMP))::DOUBLE, 'NaN'::DOUBLE)`;
  const pieces = [
    { count: 0, timeMs: new Float64Array(0) as Float64Array, value: new Float64Array(0) as Float64Array },
  ];
  for await (const chunk of table.select([`round(${unixMs})`, numberOrNaN(column)], [column])) {
    const piece = { count: chunk.count, timeMs: chunk.numbers(0), value: chunk.numbers(1) };
    const badRow = piece.timeMs.findIndex((timeMs) => !Number.isFinite(timeMs));
    if (badRow >= 0)
      throw new InputError(
        table.place(chunk.first + badRow),
        'the time cannot be read',
        'Write it like 2025-01-31 14:05:00.',
      );
    if (chunk.first + chunk.count > LIMITS.samples)
      throw new InputError(file, `is past the limit of ${LIMITS.samples} samples`);
    pieces.push(piece);
  }

  const rows = joinRows(pieces);
  const skipped = new Counts();
  const valued = sortedRows(rows.timeMs).filter((row) => Number.isFinite(rows.value[row]));
  const kept = valued.filter((row, at) => rows.timeMs[row] !== rows.timeMs[valued[at + 1]]);
  skipped.add('no value', rows.count - valued.length);
  skipped.add('repeated time', valued.length - kept.length);
  if (kept.length < 2) throw new InputError(file, 'needs at least two samples');

  const { count, timeMs, value } = pickRows(rows, kept);
  const originMs = timeMs[0];
  const stepMs = Math.round(
    quantile(
      timeMs.subarray(1).map((ms, row) => ms - timeMs[row]),
      0.5,
    ),
  );
  const series = {
    count,
    timeMs: timeMs.map((ms) => ms - originMs),
    value,
    stepMs,
    originMs,
    endMs: timeMs[count - 1] - originMs + stepMs,
  };
  return { series, format: 'table', skipped, mended: new Counts() };
}

function chooseColumn({ file, columns }: TableFile, wanted: string | undefined): string {
  const candidates = columns.slice(1);
  if (wanted === undefined && candidates.length === 1) return candidates[0];
  if (candidates.length === 0) throw new InputError(file, 'needs a column of times and a column of values');
  if (wanted === undefined)
    throw new InputError(file, `has several columns of values: ${candidates.join(', ')}`, 'Choose one with "column".');
  if (candidates.includes(wanted.toLowerCase())) return wanted.toLowerCase();
  throw new InputError(file, `has no column "${wanted}"`, suggest(wanted, candidates));
}
