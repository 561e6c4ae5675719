import { InputError, SECOND_MS } from '@cloudtick/kernel';
import * as z from 'zod';
import { quoted, readJson, shaped } from '../../data-file.ts';
import { isDocument } from '../../source.ts';
import { linkByIds } from '../links.ts';
import { TaskList } from '../task-list.ts';
import type { TraceFormat } from '../trace-format.ts';

const MIB = 1_048_576;

/** Version 1.5 parts the graph from the measurements. Earlier ones have both in one list, under other names. */
function schema() {
  const amount = z.number().nullish();
  const names = z.array(z.string()).optional();
  const tasks = z.array(
    z.object({
      id: z.string().optional(),
      name: z.string().optional(),
      parents: names,
      children: names,
      runtimeInSeconds: amount,
      runtime: amount,
      coreCount: amount,
      cores: amount,
      avgCPU: amount,
      memoryInBytes: amount,
    }),
  );
  const part = z.object({ tasks }).optional();
  return z.object({
    workflow: z.object({ specification: part, execution: part, tasks: tasks.optional(), jobs: tasks.optional() }),
  });
}

/** A WfCommons workflow instance. It is one job, submitted at time 0. */
export const wfFormat: TraceFormat = {
  name: 'wfformat',
  units: 'seconds, cores and bytes',
  recognises: ({ file }) => isDocument(file) && /"workflow"\s*:\s*\{/.test(file.head),

  async read(reading) {
    const { file, mended } = reading;
    const { workflow } = shaped(schema(), await readJson(file), file.path);
    const tasks = workflow.specification?.tasks ?? workflow.tasks ?? workflow.jobs ?? [];
    const ids = tasks.map(({ id, name }) => (workflow.specification ? id : name) ?? '');
    const runs = new Map(workflow.execution?.tasks.map((run) => [run.id, run]));
    const placeOf = (row: number) => `${file.path}, task ${quoted(ids[row])}`;
    const list = new TaskList(reading, placeOf);
    const parents = new Map(ids.map((id, row) => [id, new Set(tasks[row].parents)]));
    for (const [row, task] of tasks.entries()) {
      const run = runs.get(ids[row]) ?? task;
      const seconds = run.runtimeInSeconds ?? run.runtime;
      if (typeof seconds !== 'number')
        throw new InputError(placeOf(row), 'has no run time', 'It belongs in workflow.execution.tasks.');
      const stated = run.coreCount || run.cores;
      mended.add('no core count, so one core', Number(!stated));
      const cores = stated || 1;
      const [memoryMib, cpuShare] = [(run.memoryInBytes ?? 0) / MIB, (run.avgCPU ?? Number.NaN) / 100 / cores];
      list.add({ id: ids[row], job: '', submitMs: 0, runtimeMs: seconds * SECOND_MS, cores, memoryMib, cpuShare }, row);
      for (const child of task.children ?? []) {
        if (!parents.get(child)?.add(ids[row]))
          throw new InputError(placeOf(row), `child ${quoted(child)} is not in the file`);
      }
    }
    return { ...list.finish(), dependencies: linkByIds(ids, (row) => [...(parents.get(ids[row]) ?? [])], placeOf) };
  },
};
