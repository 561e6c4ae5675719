import { datacenterCharts, serviceCharts } from '../charts/timeline.ts';
import { formatMoney, formatNumber, formatSeconds, formatShare } from '../format.ts';
import type { Page, Section } from '../page.ts';
import type { RunResult } from '../result.ts';
import { datacenterFacts } from '../summary/datacenters.ts';
import { jobFacts } from '../summary/jobs.ts';
import { predictorSections } from '../summary/predictor.ts';
import { qosSections } from '../summary/qos.ts';
import { serviceFacts } from '../summary/services.ts';
import type { Summary } from '../summary/summary.ts';

/** Beyond this many, services share one table and only the first have charts. */
const MOST_DETAILED = 8;

export function runPage(result: RunResult): Page {
  const { summary } = result;
  const { services, jobs, datacenters, cost } = summary;
  const isLong = services.length > MOST_DETAILED;
  const sections: Section[] = services.slice(0, MOST_DETAILED).map((service) => ({
    title: `Service ${service.name} (${service.policy})`,
    facts: serviceFacts(service),
    charts: serviceCharts(result, service),
    detail: isLong,
  }));
  if (isLong) sections.unshift(serviceTable(summary));
  sections.push(...predictorSections(summary));
  if (jobs.submitted > 0) sections.push({ title: 'Jobs', facts: jobFacts(jobs) });
  sections.push(...qosSections(summary));
  for (const [index, datacenter] of datacenters.entries()) {
    const charts = index < MOST_DETAILED ? datacenterCharts(result, datacenter.name) : [];
    const facts = datacenterFacts(datacenter);
    if (facts.length + charts.length > 0) sections.push({ title: `Datacenter ${datacenter.name}`, facts, charts });
  }
  const notes = [...summary.assumptions, ...readingNotes(summary)];
  if (notes.length > 0) sections.push({ title: 'Assumed', notes });
  const total = cost === null ? '' : `, total cost ${formatMoney(cost)}`;
  return {
    title: summary.name,
    subtitle: `${formatSeconds(summary.simulatedSeconds)} simulated${total}, digest ${summary.digest}`,
    sections,
  };
}

function serviceTable({ services }: Summary): Section {
  const rows = services.map(({ name, policy, replicaHours, overloadedShare, cost }) => [
    name,
    policy,
    formatNumber(replicaHours),
    formatShare(overloadedShare),
    formatMoney(cost),
  ]);
  return {
    title: 'Services',
    table: { head: ['Name', 'Policy', 'Replica-hours', 'Overloaded', 'Cost'], rows, textColumns: 2 },
  };
}

export function readingNotes({ inputs }: Pick<Summary, 'inputs'>): string[] {
  return inputs.flatMap(({ path, skipped = {}, mended = {} }) => [
    ...Object.entries(skipped).map(([reason, count]) => `${path}: ${formatNumber(count)} skipped (${reason}).`),
    ...Object.entries(mended).map(([reason, count]) => `${path}: ${reason} (${formatNumber(count)}).`),
  ]);
}
