import { InputError, SECOND_MS } from '@cloudtick/kernel';
import { eachLine, quoted } from '../../data-file.ts';
import { TaskList } from '../task-list.ts';
import type { TraceFormat } from '../trace-format.ts';

const FIELDS = 18;

/** The Standard Workload Format of the Parallel Workloads Archive. -1 means unknown. */
export const swf: TraceFormat = {
  name: 'swf',
  units: 'seconds and processors',
  recognises: ({ file }) =>
    /^ *\d+[ \t]+(-?[\d.]+[ \t]+){16}-?[\d.]+/.test(file.head.replace(/^\s*([;#].*\s*)*/, '')) &&
    (/^\s*;/.test(file.head) || / -1\b|\t-1\b/.test(file.head)),

  async read(reading) {
    const { file, skipped } = reading;
    const placeOf = (line: number) => `${file.path}:${line}`;
    const list = new TaskList(reading, placeOf);
    const header = new Map<string, number>();
    await eachLine(file, (line, number) => {
      if (line.startsWith(';') || line.startsWith('#')) {
        const [, key, value] = /^;\s*(MaxProcs|MaxNodes|UnixStartTime):\s*(\d{1,12})\b/i.exec(line) ?? [];
        if (key) header.set(key.toLowerCase(), Number(value));
        return;
      }
      const fields = line.split(/\s+/, FIELDS).map(Number);
      if (fields.length < FIELDS || !fields.every(Number.isFinite))
        throw new InputError(placeOf(number), `expected ${FIELDS} numbers in an SWF record, but found ${quoted(line)}`);
      const [id, submit, wait, runtime, allocated, , , requested, estimate, , status, user] = fields;
      const cores = allocated > 0 ? allocated : requested;
      // A job that was checkpointed has a line for each part, besides the one for the whole.
      if (status >= 2 && status <= 4) skipped.add('part of a job');
      else if (submit < 0) skipped.add('unknown submit time');
      else if (runtime < 0) skipped.add('unknown run time');
      else if (cores <= 0) skipped.add('unknown number of processors');
      else {
        const [submitMs, startMs] = [submit * SECOND_MS, (submit + wait) * SECOND_MS];
        const [runtimeMs, estimateMs] = [runtime * SECOND_MS, estimate * SECOND_MS];
        list.add({ id, submitMs, startMs, runtimeMs, estimateMs, cores, user: String(user) }, number);
      }
    });
    const draft = list.finish(true);
    const processors = header.get('maxprocs') || nodesIfEnough(header.get('maxnodes'), draft.tasks.cpuMillis);
    const startSeconds = header.get('unixstarttime');
    return {
      ...draft,
      hosts: processors ? [{ cpu: processors }] : undefined,
      spansNodes: true,
      originMs: startSeconds ? startSeconds * SECOND_MS : undefined,
    };
  },
};

/** A log of a machine with one processor a node may give only the nodes. */
function nodesIfEnough(nodes: number | undefined, cpuMillis: Int32Array): number | undefined {
  return nodes && cpuMillis.every((millis) => millis <= 1000 * nodes) ? nodes : undefined;
}
