import type { DatacenterReport } from '@cloudtick/protocol';
import { formatMoney, formatNumber, formatShare } from '../format.ts';
import type { Section } from '../page.ts';

export type DatacenterSummary = ReturnType<typeof summariseDatacenter>;

export function summariseDatacenter(name: string, report: DatacenterReport) {
  return {
    name,
    cpuUtilisation: report.cpuUtilisation ?? null,
    cost: report.hostCost ?? null,
    energyKwh: report.energyKwh ?? null,
  };
}

export function datacenterFacts({ cpuUtilisation, cost, energyKwh }: DatacenterSummary): NonNullable<Section['facts']> {
  const facts: [string, string][] = [];
  if (cpuUtilisation !== null) facts.push(['CPU utilisation', formatShare(cpuUtilisation)]);
  if (energyKwh !== null) facts.push(['Energy', `${formatNumber(energyKwh)} kWh`]);
  if (cost !== null) facts.push(['Cost', formatMoney(cost)]);
  return facts;
}
