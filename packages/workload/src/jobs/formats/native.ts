import { InputError, joinRows, SECOND_MS } from '@cloudtick/kernel';
import type { Dependencies, Tasks } from '@cloudtick/protocol';
import { LIMITS } from '@cloudtick/scenario';
import { quoteName } from '../../tables/database.ts';
import { type Chunk, numberOrNaN, TableFile } from '../../tables/table-file.ts';
import { mendEstimate, type Reading, type TraceFormat } from '../trace-format.ts';
import { arrange, emptyTasks } from '../workload.ts';

const REQUIRED = ['submit_s', 'runtime_s', 'cores'];

/** For each column: its place in the task table, the factor to our unit, and what an empty cell means. */
const NUMBERS = {
  submit_s: { key: 'submitMs', factor: SECOND_MS, most: LIMITS.timeMs, empty: Number.NaN },
  runtime_s: { key: 'runtimeMs', factor: SECOND_MS, most: LIMITS.timeMs, empty: Number.NaN },
  cores: { key: 'cpuMillis', factor: 1000, most: LIMITS.amount, empty: Number.NaN },
  memory_mb: { key: 'memoryMib', factor: 1, most: LIMITS.amount, empty: 0 },
  gpus: { key: 'gpuMillis', factor: 1000, most: LIMITS.amount, empty: 0 },
  priority: { key: 'priority', factor: 1, most: LIMITS.amount, empty: 3 },
  estimate_s: { key: 'estimateMs', factor: SECOND_MS, most: LIMITS.timeMs, empty: 0 },
} as const;
type NumberColumn = keyof typeof NUMBERS;

/** Cloudtick's own job table: `id,submit_s,runtime_s,cores` and optional columns. */
export const native: TraceFormat = {
  name: 'native',
  recognises: (head) => /submit_s|runtime_s/i.test(head.split('\n', 1)[0]),

  async stream(reading) {
    const table = await openTable(reading.file);
    if (table.columns.includes('parents')) return undefined;
    return (async function* () {
      for await (const { tasks } of pieces(table, reading, [])) yield tasks;
    })();
  },

  async read(reading) {
    const table = await openTable(reading.file);
    const hasParents = table.columns.includes('parents');
    if (hasParents && !table.columns.includes('id'))
      throw new InputError(reading.file, 'has "parents" but no "id" column');
    const hasIds = table.columns.includes('id') && (hasParents || reading.keepIds);
    const parts: Tasks[] = [];
    const ids: string[] = [];
    const parents: string[] = [];
    for await (const { tasks, texts } of pieces(
      table,
      reading,
      hasParents ? ['id', 'parents'] : hasIds ? ['id'] : [],
    )) {
      parts.push(tasks);
      if (hasIds) ids.push(...texts[0]);
      if (hasParents) parents.push(...texts[1]);
    }
    const workload = {
      tasks: parts.length > 0 ? joinRows(parts) : emptyTasks(0),
      dependencies: hasParents ? link(ids, parents, table) : undefined,
      ids: hasIds ? ids : undefined,
    };
    return arrange(workload, (row) => table.place(row));
  },
};

async function openTable(file: string): Promise<TableFile> {
  const table = await TableFile.open(file);
  const missing = REQUIRED.find((name) => !table.columns.includes(name));
  if (missing)
    throw new InputError(
      `${file}:1`,
      `has no "${missing}" column`,
      'The header should read id,submit_s,runtime_s,cores',
    );
  return table;
}

async function* pieces(table: TableFile, reading: Reading, textColumns: string[]) {
  const present = (Object.keys(NUMBERS) as NumberColumn[]).filter((name) => table.columns.includes(name));
  for await (const chunk of table.select([...present.map(numberOrNaN), ...textColumns.map(quoteName)], present)) {
    if (chunk.first + chunk.count > LIMITS.tasks)
      throw new InputError(table.file, `is past the limit of ${LIMITS.tasks} tasks`);
    const columns = present.map((name, index) => [NUMBERS[name].key, convert(chunk, index, name, table)]);
    const tasks: Tasks = { count: chunk.count, qos: [], ...Object.fromEntries(columns) };
    tasks.estimateMs &&= tasks.estimateMs.map((ms, row) => mendEstimate(ms || -1, tasks.runtimeMs[row], reading));
    const texts = textColumns.map((_, index) => chunk.texts(present.length + index).map((text) => text?.trim() ?? ''));
    yield { tasks, texts };
  }
}

function convert(chunk: Chunk, index: number, name: NumberColumn, table: TableFile): Float64Array | Int32Array {
  const { key, factor, most, empty } = NUMBERS[name];
  const values = chunk.numbers(index);
  const badRow = scale(values, factor, most, empty);
  if (badRow < 0) return key.endsWith('Ms') ? values : new Int32Array(values);
  const value = values[badRow];
  const problem = Number.isNaN(value)
    ? 'is empty'
    : value < 0
      ? `is negative (${value})`
      : `is past the limit of ${most / factor}`;
  throw new InputError(table.place(chunk.first + badRow), `${name} ${problem}`);
}

/** Converts in place. Returns the first row that is out of range, or -1. */
function scale(values: Float64Array, factor: number, most: number, empty: number): number {
  for (let row = 0; row < values.length; row++) {
    const value = Number.isNaN(values[row]) ? empty : values[row] * factor;
    if (!(value >= 0 && value <= most)) return row;
    values[row] = Math.floor(value + 0.5);
  }
  return -1;
}

function link(ids: string[], parentLists: string[], table: TableFile): Dependencies {
  const rowOf = new Map<string, number>();
  for (const [row, id] of ids.entries()) {
    if (id === '') throw new InputError(table.place(row), 'id is empty');
    if (rowOf.has(id)) throw new InputError(table.place(row), `id "${id}" is used twice, so parents are ambiguous`);
    rowOf.set(id, row);
  }
  const child: number[] = [];
  const parent: number[] = [];
  for (const [row, list] of parentLists.entries()) {
    for (const id of new Set(list.match(/[^\s,;|]+/g))) {
      const parentRow = rowOf.get(id);
      if (parentRow === undefined) throw new InputError(table.place(row), `parent "${id}" is not in the file`);
      child.push(row);
      parent.push(parentRow);
    }
  }
  return { count: child.length, child: Int32Array.from(child), parent: Int32Array.from(parent) };
}
