import type { Summary } from '@cloudtick/results';
import { FIGURES } from '../experiments/compare/figures.ts';

/** Past this many services or datacenters, a row has only their totals. */
const MOST_LISTED = 20;

export type Figures = Record<string, number | null>;

/** What a sweep keeps of one run: its figures, or why it has none. */
export type Row = { run: number; digest: string; figures: Figures } | { run: number; error: string };

/** Every number in the summary, by its dotted path. The services' totals are `replicaHours` and `overloadedShare`. */
export function rowOf(run: number, summary: Summary): Row {
  const { digest, cost, energyKwh, simulatedSeconds, jobs, services, datacenters } = summary;
  const figures: Figures = { cost, energyKwh, simulatedSeconds };
  const add = (prefix: string, section: object) => {
    for (const [key, value] of Object.entries(section)) {
      if (typeof value === 'number' || value === null) figures[`${prefix}.${key}`] = value;
    }
  };
  if (services.length > 0) {
    figures.replicaHours = FIGURES.replicaHours.of(summary);
    figures.overloadedShare = FIGURES.overloadedShare.of(summary);
  }
  if (jobs.submitted > 0) add('jobs', jobs);
  if (services.length <= MOST_LISTED)
    for (const [index, service] of services.entries()) add(`services.${index}`, service);
  if (datacenters.length <= MOST_LISTED)
    for (const [index, site] of datacenters.entries()) add(`datacenters.${index}`, site);
  return { run, digest, figures };
}
