import { InputError, joinRows, pickRows, quantile, sortedRows } from '@cloudtick/kernel';
import { LIMITS } from '@cloudtick/scenario';
import { Names } from '../../names.ts';
import { rowsWhere } from '../../rows.ts';
import { isDocument } from '../../source.ts';
import type { NumberField } from '../../tables/fields.ts';
import { matches } from '../choice.ts';
import { Requests } from '../requests.ts';
import { intervalsOf } from '../samples.ts';
import type { Labelled, SeriesContext, SeriesFormat } from '../series-format.ts';
import { checkNotSpaced, labelColumns, timeField, valueColumns } from './table-columns.ts';

/** Any table with a column of times, or with none and a given step. */
export const anyTable: SeriesFormat = {
  name: 'table',
  units: 'not stated',
  choosesColumns: true,
  recognises: ({ file }) => !isDocument(file),
  read: readTable,
};

/** A panel's data as Grafana exports it, with times in Unix ms and a column for each series. */
export const grafana: SeriesFormat = {
  ...anyTable,
  name: 'grafana',
  recognises: ({ table }) =>
    table.has('time') && table.sampleOf(table.names.indexOf('time')).every((cell) => /^\d{13}$/.test(cell)),
};

/** One VM of the Bitbrains trace. Its heading says that times are in ms, but they are Unix seconds. */
export const bitbrains: SeriesFormat = {
  ...anyTable,
  name: 'bitbrains',
  units: 'as each heading says',
  recognises: ({ table }) => table.has('timestamp_ms', 'cpu_usage_mhz'),
  read(context) {
    const { options, wantsAll, notes } = context;
    if (options.column !== undefined || wantsAll) return readTable(context);
    notes.add('the series is CPU usage [MHZ]; --column chooses another');
    return readTable({ ...context, options: { ...options, column: 'cpu_usage_mhz' } });
  },
};

/** A row for each request, as in Azure's LLM inference traces. */
export const requestLog: SeriesFormat = {
  ...anyTable,
  name: 'requests',
  recognises: ({ table }) => table.has('timestamp', 'contexttokens', 'generatedtokens'),
  read: (context) =>
    readTable({ ...context, options: { countRows: context.options.column === undefined, ...context.options } }),
};

async function readTable(context: SeriesContext): Promise<Labelled[]> {
  const { table, options, file } = context;
  if (/^\s*\[\s*[[\d]/.test(file.head) && table.layout.sample.length === 0)
    throw new InputError(
      file.path,
      'is a JSON list, but not of records',
      'Write [{ "time": ..., "value": ... }, ...].',
    );
  if (table.layout.sample.length === 0) throw new InputError(file.path, 'has no rows below its header');
  checkNotSpaced(context);
  const time = timeField(context);
  if (time && options.countRows) return [await countRows(context, time)];
  const values = valueColumns(context, time);
  const labels = labelColumns(context, time, values);
  table.keepsBlankRows = !time && table.names.length === 1;
  const measures = values.map((column): NumberField => ({ kind: 'measure', column }));
  const pieces: { timeMs: Float64Array; values: Float64Array[]; group: Int32Array }[] = [];
  const groups = new Names();
  for await (const { first, count, columns } of table.pieces([
    ...(time ? [time] : []),
    ...measures,
    ...labels.map((column) => table.text(column)),
  ])) {
    if ((first + count) * values.length > LIMITS.samples)
      throw new InputError(file.path, `is past the limit of ${LIMITS.samples} samples`);
    const timeMs = time
      ? (columns.shift() as Float64Array).map(Math.round)
      : new Float64Array(count).map((_, row) => (first + row) * (options.step as number));
    const texts = columns.splice(values.length);
    const group = new Int32Array(count).map((_, row) =>
      labels.length > 0 ? groups.numberOf(texts.map((cells) => cells[row]).join('\0')) : 0,
    );
    pieces.push({ timeMs, values: columns as Float64Array[], group });
  }

  const joined = joinRows([
    { count: 0, timeMs: new Float64Array(0), values: values.map(() => new Float64Array(0)), group: new Int32Array(0) },
    ...pieces.map((piece) => ({ ...piece, count: piece.group.length })),
  ]);
  const rows = rowsWhere(joined, (row) => Number.isFinite(joined.timeMs[row]));
  context.skipped.add('no time', joined.count - rows.count);
  const seriesOf = ({ count, timeMs, values: columns }: typeof rows, named: Record<string, string>) =>
    values.map((column, at) => ({
      name: table.label(column),
      labels: named,
      stepMs: time ? undefined : options.step,
      count,
      timeMs,
      value: columns[at],
    }));

  // Text beside the values parts series only if it is asked to, or if times repeat. Otherwise it is a remark.
  const isParted =
    labels.length > 0 && (options.labels !== undefined || options.sum || repeatsTimes(rows.timeMs, rows.group));
  if (!isParted) {
    if (options.column === undefined && options.countRows === undefined) checkRegular(rows.timeMs, context);
    return seriesOf(rows, {});
  }
  const keys = groups.list();
  if (keys.length > LIMITS.series)
    throw new InputError(
      file.path,
      `is past the limit of ${LIMITS.series} series`,
      'If a row is a request, use --count-rows.',
    );
  const members = keys.map((): number[] => []);
  for (const [row, group] of rows.group.entries()) members[group].push(row);
  return keys.flatMap((key, group) => {
    const named = key.split('\0').map((text, at) => [table.label(labels[at]), text]);
    return seriesOf(pickRows(rows, members[group]), Object.fromEntries(named));
  });
}

async function countRows(context: SeriesContext, time: NumberField): Promise<Labelled> {
  const { table, options, skipped } = context;
  const wanted = Object.entries(options.labels ?? {});
  const requests = new Requests(context);
  for await (const { count, columns } of table.pieces([
    time,
    ...wanted.map(([key]) => table.text(table.choose(key))),
  ])) {
    for (let row = 0; row < count; row++) {
      if (wanted.every(([, pattern], at) => matches(String(pattern), columns[at + 1][row] as string)))
        requests.add(columns[0][row] as number);
      else skipped.add('other labels');
    }
  }
  return requests.rate();
}

/** Whether one time occurs in two groups. */
function repeatsTimes(timeMs: Float64Array, group: Int32Array): boolean {
  const order = sortedRows(timeMs);
  return order.some(
    (row, at) => at > 0 && timeMs[row] === timeMs[order[at - 1]] && group[row] !== group[order[at - 1]],
  );
}

/** Samples come at a steady pace and requests do not; and a log's latencies or sizes must not pass for demand. */
function checkRegular(timeMs: Float64Array, { file }: SeriesContext): void {
  const intervals = intervalsOf({ timeMs: timeMs.slice(0, 10_000).sort() }).filter((ms) => ms > 0);
  const usualMs = quantile(intervals, 0.5);
  if (
    intervals.length < 50 ||
    intervals.filter((ms) => Math.abs(ms - usualMs) <= 0.1 * usualMs).length > 0.2 * intervals.length
  )
    return;
  const mend = 'If a row is a request, use --count-rows. If it is a sample, name its column with --column.';
  throw new InputError(file.path, 'its rows come at irregular times', mend);
}
