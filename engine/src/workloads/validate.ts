import { basename } from 'node:path';
import { formatNumber, type Page, type Section } from '@cloudtick/results';
import type { TraceOptions } from '@cloudtick/scenario';
import { readTrace } from '@cloudtick/workload';
import { openTable } from '@cloudtick/workload/tables';
import { type Check, checkTable } from './checks.ts';
import { figureSections } from './figures.ts';
import { fileTable, holdsInstances } from './file-table.ts';
import type { InstanceTable } from './instance-table.ts';
import { compareWorkloads, type Likeness } from './likeness.ts';

export interface ValidateOptions {
  /** A real trace to compare distributions with, and how to read it. */
  against?: string;
  reading?: TraceOptions;
  /** What the whole datacenter holds, in the file's units, for files that name no VMs. */
  pool?: InstanceTable['capacity'];
  /** Whether the page gets the figures of the workload too. */
  figures?: boolean;
}

export interface Validation {
  /** Whether every check passed. The comparison with a trace is a measure, and does not count. */
  valid: boolean;
  rows: number;
  checks: (Omit<Check, 'examples'> & { examples: { place: string; problem: string }[] })[];
  against?: Likeness;
}

/** Checks an exported workload, knowing nothing but the file. Any other file of jobs is only read, and compared. */
export async function validateFile(
  path: string,
  { against, reading = {}, pool = {}, figures }: ValidateOptions = {},
): Promise<{ summary: Validation; page: Page }> {
  const isExport = await holdsInstances(path);
  // A cycle in an export is a finding of the checks, and must not stop the comparison.
  const jobs =
    isExport && against === undefined ? undefined : await readTrace(path, isExport ? { cycles: 'repair' } : {});
  const summary: Validation = { valid: true, rows: jobs?.tasks.count ?? 0, checks: [] };
  const sections: Section[] = [];
  if (isExport) {
    const file = await openTable(path, { dateOrder: reading.dateOrder, decimal: reading.decimal });
    const table = { ...(await fileTable(file)), capacity: pool };
    Object.assign(
      summary,
      validationOf(table, (row) => file.place(row)),
    );
    sections.push(checkSection(summary), ...(figures ? figureSections(table) : []));
  } else {
    const notes = [
      'Its jobs can be read, and form no cycle. It is not an export, so capacity and time order are not checked.',
    ];
    sections.push({ title: 'Checks', notes });
  }
  if (jobs && against !== undefined) {
    const { likeness, section } = compareWorkloads(jobs.tasks, (await readTrace(against, reading)).tasks);
    summary.against = likeness;
    sections.splice(1, 0, section);
  }
  const faults = summary.checks.reduce((sum, check) => sum + check.faults, 0);
  const verdict = faults === 0 ? 'no faults' : `${formatNumber(faults)} ${faults === 1 ? 'fault' : 'faults'}`;
  return {
    summary,
    page: { title: basename(path), subtitle: `${formatNumber(summary.rows)} rows, ${verdict}`, sections },
  };
}

export function validationOf(table: InstanceTable, placeOf: (row: number) => string): Validation {
  const checks = checkTable(table).map(({ examples, ...check }) => ({
    ...check,
    examples: examples.map(({ row, problem }) => ({ place: placeOf(row), problem })),
  }));
  return { valid: checks.every(({ faults }) => faults === 0), rows: table.count, checks };
}

export function checkSection({ checks }: Validation): Section {
  const resultOf = ({ checked, faults }: Validation['checks'][number]) =>
    faults > 0 ? 'FAILED' : checked > 0 ? 'passed' : 'nothing to check';
  return {
    title: 'Checks',
    table: {
      head: ['Rule', 'Result', 'Checked', 'Faults'],
      rows: checks.map((check) => [
        check.rule,
        resultOf(check),
        formatNumber(check.checked),
        formatNumber(check.faults),
      ]),
      textColumns: 2,
    },
    notes: checks.flatMap(({ examples }) => examples.map(({ place, problem }) => `${place}: ${problem}`)),
  };
}
