import { InputError, MINUTE_MS, SECOND_MS } from '@cloudtick/kernel';
import { quoted } from '../../data-file.ts';
import type { Table } from '../../tables/table.ts';
import { clockSpanIn, isDate } from '../../tables/times.ts';
import { TaskList } from '../task-list.ts';
import type { TraceFormat } from '../trace-format.ts';

/** What Open XDMoD asks sacct for, with no header. Older exports lack `qos` or `alloctres`, or add `reqgres`. */
const XDMOD_FIELDS =
  'jobid jobidraw cluster partition qos account group gid user uid submit eligible start end elapsed exitcode state nnodes ncpus reqcpus reqmem reqtres alloctres timelimit nodelist jobname'.split(
    ' ',
  );
const EXPORT =
  'Export with: sacct -a -P -S 2025-01-01 -o JobID,User,Submit,Start,End,Elapsed,Timelimit,State,AllocTRES';
const MIB: Record<string, number> = { K: 1 / 1024, '': 1, M: 1, G: 1024, T: 1024 * 1024, P: 1024 * 1024 * 1024 };
const CPU_COLUMNS = ['alloccpus', 'ncpus', 'alloctres', 'reqcpus'];

/** Slurm's accounting, from `sacct --parsable2`. */
export const slurm: TraceFormat = {
  name: 'slurm',
  units: 'dates, [days-]hh:mm:ss and CPUs',
  recognises: ({ table, file }) =>
    ((table.has('jobid') || table.has('jobidraw')) &&
      ['elapsed', 'elapsedraw', 'exitcode', ...CPU_COLUMNS].some((name) => table.has(name))) ||
    xdmodFields(table) !== undefined ||
    isAligned(file.head),

  async read(reading) {
    const { table, file, skipped, notes } = reading;
    if (isAligned(file.head))
      throw new InputError(file.path, "is sacct's aligned output, which cuts long values short", EXPORT);
    const unnamed = xdmodFields(table);
    if (unnamed) table.names.splice(0, unnamed.length, ...unnamed);
    table.allowsExtraCells = ['jobname', 'submitline', 'comment'].includes(table.names.at(-1) ?? '');
    for (const choices of [['submit', 'start'], ['elapsed', 'elapsedraw', 'end'], CPU_COLUMNS]) {
      if (!choices.some((name) => table.has(name)))
        throw table.headerError(`has no column for ${choices.join(' or ')}`, EXPORT);
    }
    if (!table.has('submit')) notes.add('there is no Submit column, so each job is submitted when it started');

    const fields = {
      id: table.text('jobid', 'jobidraw'),
      submit: table.time('submit', 'start'),
      start: table.time('start'),
      end: table.time('end'),
      elapsed: table.text('elapsed'),
      elapsedSeconds: table.number('elapsedraw'),
      limit: table.text('timelimit', 'timelimitraw'),
      state: table.text('state'),
      cpus: table.number('alloccpus', 'ncpus', 'reqcpus'),
      nodes: table.text('allocnodes', 'nnodes'),
      memory: table.text('reqmem'),
      tres: table.text('alloctres', 'reqtres'),
      user: table.text('user', 'uid'),
      partition: table.text('partition'),
    };
    const list = new TaskList(reading);
    const hasCpuCount = table.has('alloccpus') || table.has('ncpus');
    const seen = new Set<string>();
    await table.each(fields, (job, number) => {
      // A spreadsheet takes the step 12.1 for a number, and may save it as 12,1.
      if (/\.|^\d+,\d+$/.test(job.id)) return skipped.add('job step');
      if (/^(running|suspended)/i.test(job.state)) return skipped.add('still running');
      const cores = hasCpuCount ? job.cpus : Number(/\bcpu=(\d+)/.exec(job.tres)?.[1] ?? job.cpus);
      const hasStarted = !/^pending/i.test(job.state) && (fields.start.column < 0 || !Number.isNaN(job.start));
      if (!hasStarted || !(cores > 0)) return skipped.add('never started');
      if (job.id && seen.size === seen.add(`${job.id} ${job.submit} ${job.start}`).size)
        return skipped.add('repeated record');
      const elapsedMs = job.elapsed ? clockSpanIn(job.elapsed) : job.elapsedSeconds * SECOND_MS;
      if (elapsedMs === undefined)
        throw new InputError(table.place(number), `Elapsed: ${quoted(job.elapsed)} is not a duration`);
      const runtimeMs = Number.isNaN(elapsedMs) ? job.end - job.start : elapsedMs;
      if (!(runtimeMs >= 0)) return skipped.add('no end after its start');
      list.add(
        {
          id: job.id || number,
          submitMs: job.submit,
          startMs: job.start,
          runtimeMs,
          estimateMs: fields.limit.column < 0 ? undefined : (clockSpanIn(job.limit) ?? Number(job.limit) * MINUTE_MS),
          cores,
          memoryMib: memoryOf(job.tres, job.memory, cores, Number(job.nodes) || 1),
          gpus: Number(/gres\/gpu=(\d+)/.exec(job.tres)?.[1]),
          user: fields.user.column < 0 ? undefined : job.user,
          jobType: fields.partition.column < 0 ? undefined : job.partition,
        },
        number,
      );
    });
    return { ...list.finish(), spansNodes: true };
  },
};

function isAligned(head: string): boolean {
  return /^\s*JobID\b.*\r?\n-{4,} +-/.test(head);
}

/** The names of a headerless export's columns, told from where its dates and its time limit stand. */
function xdmodFields(table: Table): string[] | undefined {
  const [cells] = table.layout.sample;
  if (table.hasHeader || !cells || cells.length < XDMOD_FIELDS.length - 2) return undefined;
  const names =
    isDate(cells[9]) && !isDate(cells[8]) ? XDMOD_FIELDS.filter((name) => name !== 'qos') : [...XDMOD_FIELDS];
  const cell = (name: string) => cells[names.indexOf(name)] ?? '';
  if (isTimeLimit(cell('alloctres'))) names.splice(names.indexOf('alloctres'), 1);
  else if (!isTimeLimit(cell('timelimit'))) names.splice(names.indexOf('reqtres'), 0, 'reqgres');
  const fits =
    isDate(cell('submit')) && clockSpanIn(cell('elapsed')) !== undefined && /^\d+:\d+$/.test(cell('exitcode'));
  return fits ? names : undefined;
}

function isTimeLimit(cell: string): boolean {
  return clockSpanIn(cell) !== undefined || /^(unlimited|partition_limit|invalid)$/i.test(cell);
}

/** What was allocated; failing that the request, which older versions give for each node or each CPU. */
function memoryOf(tres: string, requested: string, cores: number, nodes: number): number {
  const [, amount, unit, per] =
    /\bmem=([\d.]+)([KMGTP]?)()/.exec(tres) ?? /^([\d.]+)([KMGTP]?)([nc]?)$/.exec(requested) ?? [];
  const mib = Number(amount) * MIB[unit];
  // Some versions leak the top bit, which marks a request for each CPU, into the amount.
  if (mib >= 0x8000_0000) return (mib - 0x8000_0000) * cores;
  return mib * (per === 'n' ? nodes : per === 'c' ? cores : 1);
}
