import { createInterface } from 'node:readline';
import { InputError, reserve, SECOND_MS } from '@cloudtick/kernel';
import { LIMITS } from '@cloudtick/scenario';
import { openBytes } from '../../head.ts';
import { mendEstimate, type TraceFormat } from '../trace-format.ts';
import { arrange, emptyTasks } from '../workload.ts';

const FIELDS = 18;

/** The Standard Workload Format of the Parallel Workloads Archive. -1 means unknown. */
export const swf: TraceFormat = {
  name: 'swf',
  recognises: (head) => /^\s*; *\w+:|^ *(-?[\d.]+[ \t]+){17}-?[\d.]+/.test(head),

  async read(reading) {
    const { file, skipped } = reading;
    const tasks = { ...emptyTasks(0), estimateMs: new Float64Array(0), user: new Int32Array(0) };
    const ids: number[] = [];
    let processors: number | undefined;
    let lineNumber = 0;
    for await (const rawLine of createInterface({ input: await openBytes(file), crlfDelay: Infinity })) {
      lineNumber++;
      const line = rawLine.trim();
      if (line === '' || line.startsWith(';')) {
        processors ??= Number(/^;\s*MaxProcs:\s*(\d+)/i.exec(line)?.[1]) || undefined;
        continue;
      }
      const fields = line.split(/\s+/, FIELDS).map(Number);
      if (fields.length < FIELDS || !fields.every(Number.isFinite)) {
        throw new InputError(`${file}:${lineNumber}`, `expected ${FIELDS} numbers in an SWF record`);
      }
      const [id, submit, , runtime, allocated, , , requested, estimate, , , user] = fields;
      const cores = allocated > 0 ? allocated : requested;
      if (submit < 0) skipped.add('unknown submit time');
      else if (runtime < 0) skipped.add('unknown run time');
      else if (cores <= 0) skipped.add('unknown number of processors');
      else {
        if (cores * 1000 > LIMITS.amount)
          throw new InputError(`${file}:${lineNumber}`, `is past the limit of ${LIMITS.amount / 1000} cores`);
        const row = tasks.count++;
        if (row === tasks.user.length) reserve(tasks, row + 1);
        ids.push(id);
        tasks.submitMs[row] = Math.round(submit * SECOND_MS);
        tasks.runtimeMs[row] = Math.round(runtime * SECOND_MS);
        tasks.cpuMillis[row] = cores * 1000;
        tasks.estimateMs[row] = mendEstimate(Math.round(estimate * SECOND_MS), tasks.runtimeMs[row], reading);
        tasks.user[row] = Math.max(0, user);
      }
    }
    const hosts = processors ? [{ cpu: processors }] : undefined;
    return { ...arrange({ tasks, ids }, () => file), hosts, spansNodes: true };
  },
};
