import { readFragments } from '../companions/fragments.ts';
import { idsIn, linkByIds } from '../links.ts';
import { TaskList } from '../task-list.ts';
import type { TraceFormat } from '../trace-format.ts';

/** OpenDC's tasks.parquet. */
export const openDc: TraceFormat = {
  name: 'opendc',
  units: 'milliseconds, cores, MHz and KiB',
  recognises: ({ table }) => table.has('submission_time', 'cpu_count', 'cpu_capacity'),

  async read(reading) {
    const { table, options, notes } = reading;
    table.require(['id', 'submission_time', 'duration', 'cpu_count']);
    const usage = options.fragments === undefined ? undefined : (await readFragments(options.fragments)).byTask;
    notes.add(
      usage
        ? 'each task uses the mean CPU of its fragments'
        : 'each task uses all its cores; --fragments gives what it really used',
    );
    const fields = {
      submitMs:
        table.contentOf(table.names.indexOf('submission_time')) === 'dates'
          ? table.time('submission_time')
          : table.number('submission_time'),
      id: table.text('id'),
      runtimeMs: table.number('duration'),
      cores: table.number('cpu_count'),
      capacityMhz: table.number('cpu_capacity'),
      memoryKib: table.number('mem_capacity'),
      gpus: table.number('gpu_count'),
      parents: table.text('parents'),
    };
    const list = new TaskList(reading);
    list.keepsIds = table.has('parents');
    const parents: string[] = [];
    await table.each(fields, (task, number) => {
      const { id, submitMs, runtimeMs, cores, gpus } = task;
      const used = usage?.get(id);
      const cpuShare = usage && (used ? used.mhzMs / used.durationMs / task.capacityMhz : Number.NaN);
      list.add({ id, submitMs, runtimeMs, cores, gpus, memoryMib: task.memoryKib / 1024, cpuShare }, number);
      parents.push(task.parents);
    });
    const dependencies = table.has('parents')
      ? linkByIds(list.ids, (row) => idsIn(parents[row]), list.placeOf)
      : undefined;
    return { ...list.finish(), dependencies };
  },
};
