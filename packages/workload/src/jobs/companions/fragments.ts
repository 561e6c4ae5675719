import { InputError } from '@cloudtick/kernel';
import type { Format } from '../../source.ts';
import { openTable } from '../../tables/table.ts';

const COLUMNS = ['id', 'duration', 'cpu_usage'];

/** OpenDC's fragments.parquet: the stretches of each task's life, with the CPU that it used in each. */
export const fragments: Format = {
  name: 'opendc-fragments',
  units: 'milliseconds and MHz',
  recognises: ({ table }) =>
    table.file.isParquet && table.has(...COLUMNS) && table.names.every((name) => !name.includes('time')),
};

export interface Fragments {
  count: number;
  byTask: Map<string, { durationMs: number; mhzMs: number }>;
}

export async function readFragments(path: string): Promise<Fragments> {
  const table = await openTable(path);
  table.require(COLUMNS, `OpenDC's fragments have the columns ${COLUMNS.join(', ')}.`);
  const read: Fragments = { count: 0, byTask: new Map() };
  const fields = { id: table.text('id'), durationMs: table.number('duration'), mhz: table.number('cpu_usage') };
  await table.each(fields, ({ id, durationMs, mhz }, number) => {
    if (!(durationMs >= 0 && mhz >= 0))
      throw new InputError(table.place(number), 'duration or cpu_usage is missing or negative');
    const total = read.byTask.get(id) ?? { durationMs: 0, mhzMs: 0 };
    total.durationMs += durationMs;
    total.mhzMs += mhz * durationMs;
    read.byTask.set(id, total);
    read.count++;
  });
  return read;
}
