import { InputError, joinRows, SECOND_MS } from '@cloudtick/kernel';
import type { Tasks } from '@cloudtick/protocol';
import { LIMITS } from '@cloudtick/scenario';
import { Names } from '../../names.ts';
import type { NumberField } from '../../tables/fields.ts';
import type { Piece } from '../../tables/scan.ts';
import type { Table } from '../../tables/table.ts';
import { epochUnitOf } from '../../tables/times.ts';
import { idsIn, linkByIds, plainId } from '../links.ts';
import { DEFAULT_PRIORITY, faultOf } from '../task-list.ts';
import { mendEstimate, type Reading, type TraceFormat } from '../trace-format.ts';
import { emptyTasks } from '../workload.ts';

const REQUIRED = ['submit_s', 'runtime_s', 'cores'];

/** For each column: its place in the task table, the factor to our unit, and what an empty cell means. */
const NUMBERS = {
  submit_s: { key: 'submitMs', factor: SECOND_MS, most: LIMITS.timeMs, empty: Number.NaN },
  runtime_s: { key: 'runtimeMs', factor: SECOND_MS, most: LIMITS.timeMs, empty: Number.NaN },
  cores: { key: 'cpuMillis', factor: 1000, most: LIMITS.amount, empty: Number.NaN },
  memory_mb: { key: 'memoryMib', factor: 1, most: LIMITS.amount, empty: 0 },
  disk_mb: { key: 'diskMib', factor: 1, most: LIMITS.amount, empty: 0 },
  gpus: { key: 'gpuMillis', factor: 1000, most: LIMITS.amount, empty: 0 },
  priority: { key: 'priority', factor: 1, most: LIMITS.amount, empty: DEFAULT_PRIORITY },
  estimate_s: { key: 'estimateMs', factor: SECOND_MS, most: LIMITS.timeMs, empty: 0 },
} as const;
type NumberColumn = keyof typeof NUMBERS;
type NumberRule = (typeof NUMBERS)[NumberColumn];

/** These mean something only once the whole file is known. */
const TEXTS = ['parents', 'user', 'job', 'type', 'job_type', 'datacenter'];
const isQos = (name: string) => name.startsWith('qos_');

/** Cloudtick's own job table: `id,submit_s,runtime_s,cores` and optional columns. */
export const native: TraceFormat = {
  name: 'native',
  units: 'seconds, cores and MiB',
  recognises: ({ table }) => table.has('submit_s') || table.has('runtime_s'),

  stream(reading) {
    const { table } = reading;
    if (table.names.some((name) => TEXTS.includes(name) || isQos(name))) return undefined;
    const numbers = numberColumns(table);
    const pieces = table.pieces(numbers.map((name) => numberField(table, name)));
    return (async function* () {
      for await (const piece of pieces) yield tasksOf(piece, numbers, reading);
    })();
  },

  async read(reading) {
    const { table } = reading;
    const numbers = numberColumns(table);
    const qos = table.names.filter(isQos);
    if (table.has('parents')) table.require(['id'], 'Parents are named by their ids.');
    const textNames = [...TEXTS, ...(reading.keepIds || table.has('parents') ? ['id'] : [])].filter((name) =>
      table.has(name),
    );
    const fields = [
      ...[...numbers, ...qos].map((name) => numberField(table, name)),
      ...textNames.map((name) => table.text(name)),
    ];
    const parts: Tasks[] = [];
    const texts: Record<string, string[] | undefined> = Object.fromEntries(textNames.map((name) => [name, []]));
    for await (const piece of table.pieces(fields)) {
      const levels = qos.map((name, at) => finite(piece, numbers.length + at, name, table));
      parts.push({ ...tasksOf(piece, numbers, reading), qos: levels });
      for (const [at, name] of textNames.entries())
        texts[name]?.push(...(piece.columns[numbers.length + qos.length + at] as string[]));
    }

    const placeOf = (row: number) => table.place(row);
    const { parents } = texts;
    const ids = texts.id?.map(plainId);
    const [user, job, type] = [texts.user, texts.job, texts.job_type ?? texts.type].map((cells) => numbered(cells));
    const datacenter = numbered(texts.datacenter, -1);
    const tasks = parts.length > 0 ? joinRows(parts) : emptyTasks(0);
    const blankJob = texts.job?.indexOf('') ?? -1;
    if (blankJob >= 0) throw new InputError(placeOf(blankJob), 'job is empty');
    return {
      tasks: { ...tasks, user: user?.column, job: job?.column, jobType: type?.column, datacenter: datacenter?.column },
      dependencies: ids && parents && linkByIds(ids, (row) => idsIn(parents[row]), placeOf),
      ids,
      placeOf,
      jobTypes: type?.names,
      datacenterNames: datacenter?.names,
      qosNames: qos.length > 0 ? qos.map((name) => qosName(table, name)) : undefined,
    };
  },
};

function numberColumns(table: Table): NumberColumn[] {
  table.require(REQUIRED, 'The header should read id,submit_s,runtime_s,cores. Other headings need --map.');
  const isKnown = (name: string) => ['', 'id', ...TEXTS, ...Object.keys(NUMBERS)].includes(name) || isQos(name);
  const unknown = table.names.flatMap((name, column) => (isKnown(name) ? [] : [table.label(column)]));
  if (unknown.length > 0) table.notes.add(`these columns are not read: ${unknown.join(', ')}`);
  const firstSeconds = Math.min(...table.sampleOf(table.names.indexOf('submit_s')).map(Number));
  if (epochUnitOf(firstSeconds) === 's')
    table.notes.add('time 0 is submit_s 0, decades before the first job; --map submit=submit_s counts from that job');
  return (Object.keys(NUMBERS) as NumberColumn[]).filter((name) => table.has(name));
}

function numberField(table: Table, name: string): NumberField {
  return { ...table.number(name), isDense: REQUIRED.includes(name) };
}

/** In the heading's own letter case, which is how a scenario names the dimension. */
function qosName(table: Table, name: string): string {
  return table.layout.headings[table.names.indexOf(name)].replace(/^\W*qos[\W_]+/i, '');
}

function tasksOf(piece: Piece, numbers: NumberColumn[], reading: Reading): Tasks {
  const { table } = reading;
  if (piece.first + piece.count > LIMITS.tasks)
    throw new InputError(table.file.path, `is past the limit of ${LIMITS.tasks} tasks`);
  const columns: Record<string, unknown> = { count: piece.count, qos: [] };
  for (let at = 0; at < numbers.length; at++) {
    const rule = NUMBERS[numbers[at]];
    const { key, factor, most } = rule;
    const values = piece.columns[at] as Float64Array;
    const column = key.endsWith('Ms') ? values : new Int32Array(values.buffer, values.byteOffset, values.length);
    const bad = convert(values, column, rule);
    if (bad >= 0)
      throw new InputError(table.place(piece.first + bad), `${numbers[at]} ${faultOf(values[bad], most / factor)}`);
    columns[key] = column;
  }
  const tasks = columns as unknown as Tasks;
  tasks.estimateMs &&= tasks.estimateMs.map((ms, row) => mendEstimate(ms, tasks.runtimeMs[row], reading));
  return tasks;
}

/** Converts `values` into `column`, which may lie in their own memory. Returns the first row that is out of range, or -1. */
function convert(values: Float64Array, column: Float64Array | Int32Array, { factor, most, empty }: NumberRule): number {
  // Each sign has V8 unbox a number once, and not at every row.
  const [count, times, limit, blank] = [values.length, +factor, +most, +empty];
  for (let row = 0; row < count; row++) {
    let value = values[row] * times;
    if (!(value >= 0 && value <= limit)) {
      if (!Number.isNaN(value) || Number.isNaN(blank)) return row;
      value = blank;
    }
    column[row] = Math.floor(value + 0.5);
  }
  return -1;
}

function finite({ columns, first }: Piece, at: number, name: string, table: Table): Float64Array {
  const values = columns[at] as Float64Array;
  const bad = values.findIndex((value) => !Number.isFinite(value));
  if (bad >= 0) throw new InputError(table.place(first + bad), `${name} is empty or not a finite number`);
  return values;
}

function numbered(cells: string[] | undefined, blank?: number) {
  if (!cells) return undefined;
  const names = new Names();
  const column = Int32Array.from(cells, (cell) => (cell === '' && blank !== undefined ? blank : names.numberOf(cell)));
  return { column, names: names.list() };
}
