import { InputError, withRoom } from '@cloudtick/kernel';
import type { Cell } from '@cloudtick/workload';
import { type Field, openTable, type Table } from '@cloudtick/workload/tables';
import { byResource, type InstanceTable, type Labelled, type LinkedColumn, MOST_ROWS } from './instance-table.ts';

const ESSENTIAL = ['job_id', 'task_id', 'instance_id', 'instance_start_time', 'instance_end_time', 'cpu_required'];
const HEADINGS = {
  cpu: { required: 'cpu_required', used: 'cpu_usage', size: 'cpu' },
  memory: { required: 'memory_required_mb', used: 'memory_usage_mb', size: 'ram' },
  gpu: { required: 'gpu_required', used: 'gpu_usage', size: 'gpu' },
  disk: { required: 'disk_required_gb', used: 'disk_usage_gb', size: 'disk' },
};

/** Whether the file has the columns of the CloudyGUI paper's Table 2. */
export async function holdsInstances(path: string): Promise<boolean> {
  const file = await openTable(path).catch(() => undefined);
  return file?.has('job_id', 'instance_id', 'instance_start_time') ?? false;
}

/** Gives each distinct text a number. */
class Names {
  readonly labels: string[] = [];
  private readonly codes = new Map<string, number>();

  /** `key` tells apart things that have the same name. */
  codeOf(name: string, key = name): number {
    if (name === '') return -1;
    const known = this.codes.get(key);
    if (known !== undefined) return known;
    this.codes.set(key, this.labels.length);
    return this.labels.push(name) - 1;
  }
}

/** Reads what `generate` wrote, or the CloudyGUI authors' generator. Columns that the file lacks read as missing. */
export async function fileTable(file: Table): Promise<InstanceTable> {
  file.require(
    ESSENTIAL,
    "Expected the columns of the CloudyGUI paper's Table 2, as `cloudtick generate` writes them.",
  );
  const fields: Record<string, Field> = {};
  const kept: { read: (cells: Record<string, string | number>) => number; values: Float64Array }[] = [];
  const keep = (read: (typeof kept)[number]['read']): Cell => {
    const column = { read, values: new Float64Array(0) };
    kept.push(column);
    return (row) => column.values[row];
  };
  const numeric = (name: string, kind: 'number' | 'time' = 'number'): Cell => {
    if (!file.has(name)) return () => Number.NaN;
    fields[name] = file[kind](name);
    return keep((cells) => cells[name] as number);
  };
  const text = (name: string) => {
    fields[name] = file.text(name);
    return (cells: Record<string, string | number>) => cells[name] as string;
  };
  const labelled = (name: string): Labelled => {
    const names = new Names();
    const textOf = text(name);
    return { labels: names.labels, code: keep((cells) => names.codeOf(textOf(cells))) };
  };
  const [jobOf, taskOf, instanceOf] = ['job_id', 'task_id', 'instance_id'].map(text);
  const linked = (idOf: typeof jobOf, heading: string, scopeOf: typeof jobOf): LinkedColumn => {
    const names = new Names();
    const parents: LinkedColumn['parents'] = [];
    const listOf = text(heading);
    const last = { id: '', scope: '', list: '', code: -1 };
    const code = keep((cells) => {
      const [id, scope, list] = [idOf(cells), scopeOf(cells), listOf(cells)];
      if (id === '') throw new InputError(file.place(count), 'the job id or the task id is empty');
      // The rows of one task usually follow each other, and say the same.
      if (id === last.id && scope === last.scope && list === last.list) return last.code;
      const codeOf = (name: string) => names.codeOf(name, scope ? `${scope}\n${name}` : name);
      const child = codeOf(id);
      for (const name of list.match(/[^,;\s](?:[^,;]*[^,;\s])?/g) ?? []) {
        if (/^(none|nan)$/i.test(name)) continue;
        parents[child] ??= [];
        if (!parents[child].includes(codeOf(name))) parents[child].push(codeOf(name));
      }
      Object.assign(last, { id, scope, list, code: child });
      return child;
    });
    return { labels: names.labels, code, parents };
  };
  const machines = (kind: string) => ({
    ...labelled(`${kind}_id`),
    capacity: byResource((resource) => numeric(`${kind}_${HEADINGS[resource].size}`)),
  });
  const instances = new Names();
  const times = ['submit_time', 'instance_start_time', 'instance_end_time'].map((name) => numeric(name, 'time'));
  const columns = {
    job: linked(jobOf, 'dependencies', () => ''),
    // Where tasks name their parents, their ids hold across jobs.
    task: linked(taskOf, 'task_dependencies', file.has('task_dependencies') ? () => '' : jobOf),
    instance: keep((cells) => instances.codeOf('-', `${jobOf(cells)}\n${taskOf(cells)}\n${instanceOf(cells)}`)),
    jobType: labelled('job_type'),
    taskType: labelled('task_type'),
    status: labelled('instance_status'),
    priority: numeric('priority'),
    required: byResource((resource) => numeric(HEADINGS[resource].required)),
    used: byResource((resource) => numeric(HEADINGS[resource].used)),
    vm: machines('vm'),
    host: machines('host'),
  };

  let count = 0;
  let originMs = Infinity;
  await file.each(fields, (cells) => {
    if (count === MOST_ROWS) throw new InputError(file.file.path, `is past the limit of ${MOST_ROWS} rows`);
    for (const column of kept) {
      column.values = withRoom(column.values, count + 1);
      column.values[count] = column.read(cells);
    }
    for (const time of times) if (time(count) < originMs) originMs = time(count);
    count++;
  });
  if (count === 0) throw new InputError(file.file.path, 'holds no instances');
  const [submitMs, startMs, endMs] = times.map((time) => (row: number) => time(row) - originMs);
  return { count, originMs, submitMs, startMs, endMs, capacity: {}, ...columns };
}
