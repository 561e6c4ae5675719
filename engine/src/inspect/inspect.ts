import { basename } from 'node:path';
import { InputError } from '@cloudtick/kernel';
import { formatNumber, type Page, type Section } from '@cloudtick/results';
import type { ReadingInput } from '@cloudtick/scenario';
import { fileKind, noRemarks, type Remarks } from '@cloudtick/workload';
import { seriesOptionsOf, traceOptionsOf } from '../data-scenario.ts';
import { inspectFragments, inspectNodes } from './companions.ts';
import type { Findings } from './findings.ts';
import { inspectJobs } from './jobs.ts';
import { inspectSeries } from './series.ts';

export interface Inspection {
  /** What `inspect --json` prints. Each kind adds its own totals. */
  summary: {
    kind: 'jobs' | 'series' | 'nodes' | 'fragments';
    format: string;
    units: string;
    skipped: Record<string, number>;
    mended: Record<string, number>;
    notes: string[];
    [total: string]: unknown;
  };
  page: Page;
}

/** What a data file holds, and how it was read. */
export async function inspectFile(file: string, reading: ReadingInput = {}): Promise<Inspection> {
  const kind = await fileKind(file, reading);
  if (kind === 'scenario')
    throw new InputError(
      file,
      'is a scenario or unknown JSON, not a file of jobs or a series',
      'The formats are listed in docs/files.md.',
    );
  const inspectors: Record<typeof kind, () => Promise<Findings>> = {
    jobs: () => inspectJobs(file, traceOptionsOf(reading)),
    series: () => inspectSeries(file, seriesOptionsOf(reading)),
    nodes: () => inspectNodes(file),
    fragments: () => inspectFragments(file),
  };
  const { format, units, totals, facts, sections = [], remarks = noRemarks() } = await inspectors[kind]();
  const { skipped, mended, notes } = remarks;
  return {
    summary: { kind, format, units, ...totals, skipped: skipped.byReason, mended: mended.byReason, notes: [...notes] },
    page: {
      title: basename(file),
      subtitle: `${kind}, read as ${format}`,
      sections: [{ title: 'Contents', facts: [['Units', units], ...facts] }, ...sections, ...remarkSections(remarks)],
    },
  };
}

function remarkSections({ skipped, mended, notes }: Remarks): Section[] {
  const counted = (title: string, byReason: Record<string, number>): Section => ({
    title,
    facts: Object.entries(byReason).map(([reason, count]) => [reason, formatNumber(count)]),
  });
  const sections = [
    counted('Skipped', skipped.byReason),
    counted('Mended', mended.byReason),
    { title: 'Assumed', notes: [...notes] },
  ];
  return sections.filter((section: Section) => section.facts?.length || section.notes?.length);
}
