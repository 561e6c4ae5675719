import { InputError, SECOND_MS } from '@cloudtick/kernel';
import { eachLine, quoted } from '../../data-file.ts';
import { TaskList } from '../task-list.ts';
import type { TraceFormat } from '../trace-format.ts';

const FIELDS = 18;
/** Job, submit, wait, run time, allocated and requested processors, requested time, status and user, from 1. */
const READ = [1, 2, 3, 4, 5, 8, 9, 11, 12];
const NUMBER = String.raw`-?\d+(?:\.\d*)?(?:[eE][+-]?\d+)?`;
const RECORD = new RegExp(
  `^${Array.from({ length: FIELDS }, (_, at) => (READ.includes(at + 1) ? `(${NUMBER})` : NUMBER)).join('\\s+')}(?:\\s|$)`,
);

/** The Standard Workload Format of the Parallel Workloads Archive. -1 means unknown. */
export const swf: TraceFormat = {
  name: 'swf',
  units: 'seconds and processors',
  // Any table may have 18 numbers in a row, so a header or an unknown value must bear it out.
  recognises: ({ file: { head } }) =>
    RECORD.test(head.replace(/^\s*([;#].*\s*)*/, '').split(/[\r\n]/, 1)[0]) && /^\s*;|[ \t]-1\b/.test(head),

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
      const fields = RECORD.exec(line);
      if (!fields)
        throw new InputError(placeOf(number), `expected ${FIELDS} numbers in an SWF record, but found ${quoted(line)}`);
      const [, id, submit, wait, runtime, allocated, requested, estimate, status, user] = fields.map(
        (text, at) => at && +text,
      );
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
