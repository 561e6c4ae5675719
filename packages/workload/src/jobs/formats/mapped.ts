import { InputError, suggest } from '@cloudtick/kernel';
import { idsIn, linkByIds, plainId } from '../links.ts';
import { TaskList } from '../task-list.ts';
import type { Reading, TraceFormat } from '../trace-format.ts';

const KEYS =
  'id submit start end runtime estimate cores millicores memory_mb memory_gb disk_mb gpus priority instances parents user job type'.split(
    ' ',
  );

/** Any table of jobs, through the `columns` option. */
export const mapped: TraceFormat = {
  name: 'mapped',
  units: 'as mapped',
  recognises: () => false,

  async read(reading) {
    const { table, file, skipped, notes } = reading;
    const at = columnsOf(reading);
    const has = (key: string) => at[key] >= 0;
    const needs = (what: string, example: string) =>
      new InputError(file.path, `the mapping needs ${what}`, `For example: --map ${example}`);
    if (!has('submit') && !has('start')) throw needs('"submit" or "start"', 'submit=Queued');
    if (!has('runtime') && !has('end')) throw needs('"runtime" or "end"', 'runtime=Elapsed');
    if (has('parents') && !has('id')) throw needs('"id", to go with "parents"', 'id=Name');
    if (!has('cores') && !has('millicores')) notes.add('each task takes one core, as no column is mapped to cores');
    if (!has('runtime') && !has('start'))
      notes.add('each task ran from its submission to its end, as no column is mapped to start');

    const fields = {
      submitMs: table.time(at.submit, at.start),
      startMs: table.time(at.start, at.submit),
      endMs: table.time(at.end),
      runtimeMs: table.span(at.runtime),
      estimateMs: table.span(at.estimate),
      cores: { ...table.number(at.cores, at.millicores), factor: has('cores') ? 1 : 1e-3 },
      memoryMib: { ...table.number(at.memory_mb, at.memory_gb), factor: has('memory_mb') ? 1 : 1024 },
      diskMib: table.number(at.disk_mb),
      gpus: table.number(at.gpus),
      priority: table.number(at.priority),
      instances: table.number(at.instances),
      id: table.text(at.id),
      parents: table.text(at.parents),
      user: table.text(at.user),
      job: table.text(at.job),
      type: table.text(at.type),
    };
    const list = new TaskList(reading);
    list.keepsIds = has('parents');
    const parents: string[] = [];
    await table.each(fields, (row, number) => {
      const runtimeMs = has('runtime') ? row.runtimeMs : row.endMs - row.startMs;
      if (Number.isNaN(row.submitMs)) return skipped.add('no submit time');
      if (!(runtimeMs >= 0)) return skipped.add(runtimeMs < 0 ? 'ends before it starts' : 'no run time');
      if (row.instances === 0) return skipped.add('no instances');
      const ifMapped = <Value>(key: string, value: Value) => (has(key) ? value : undefined);
      list.add(
        {
          ...row,
          id: has('id') ? plainId(row.id) : number,
          runtimeMs,
          cores: fields.cores.column < 0 ? 1 : row.cores,
          estimateMs: ifMapped('estimate', row.estimateMs),
          priority: ifMapped('priority', row.priority),
          instances: ifMapped('instances', row.instances),
          user: ifMapped('user', row.user),
          job: ifMapped('job', row.job || `\n${number}`),
          jobType: ifMapped('type', row.type),
        },
        number,
      );
      parents.push(row.parents);
    });
    const dependencies = has('parents') ? linkByIds(list.ids, (row) => idsIn(parents[row]), list.placeOf) : undefined;
    return { ...list.finish(), dependencies };
  },
};

/** Each key's column, or -1. A heading of the native table needs no mapping. */
function columnsOf({ table, options, file }: Reading): Record<string, number> {
  const nativeName = (key: string) => (['submit', 'runtime', 'estimate'].includes(key) ? `${key}_s` : key);
  const at = Object.fromEntries(KEYS.map((key) => [key, table.names.indexOf(nativeName(key))]));
  const given: Record<string, number> = {};
  for (const [written, heading] of Object.entries(options.columns ?? {})) {
    const key = written.replace(/_s$/, '').replace('job_type', 'type');
    if (!KEYS.includes(key))
      throw new InputError(file.path, `"${written}" is not a column that can be mapped`, suggest(key, KEYS));
    given[key] = table.choose(heading);
  }
  // What the user mapped outranks what a heading suggests.
  if ('millicores' in given) at.cores = -1;
  if ('memory_gb' in given) at.memory_mb = -1;
  if (Object.values(given).includes(at.instances)) at.instances = -1;
  return { ...at, ...given };
}
