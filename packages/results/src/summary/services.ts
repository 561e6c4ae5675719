import { HOUR_MS } from '@cloudtick/kernel';
import type { ServiceReport } from '@cloudtick/protocol';
import type { RunSpec } from '@cloudtick/scenario';
import { formatMoney, formatNumber, formatShare } from '../format.ts';
import type { Section } from '../page.ts';

export type ServiceSummary = ReturnType<typeof summariseService>;

export function summariseService(report: ServiceReport, { scenario, targets }: RunSpec) {
  const { name, unit, scaler } = targets[report.target];
  const { pricePerHour } = scenario.services[report.target].replica;
  const share = (part: number, whole: number) => (whole > 0 ? part / whole : 0);
  const replicaHours = report.replicaMs / HOUR_MS;
  return {
    name,
    policy: scaler.policy,
    unit,
    replicaHours,
    meanReplicas: share(report.replicaMs, report.measuredMs),
    peakReplicas: report.peakReplicas,
    cost: pricePerHour === undefined ? null : pricePerHour * replicaHours,
    requests: report.requests,
    overloadedShare: share(report.overloadedRequests, report.requests),
    overloadedTimeShare: share(report.overloadedMs, report.measuredMs),
    droppedRequests: report.droppedRequests,
    droppedShare: share(report.droppedRequests, report.requests),
    scaleUps: report.scaleUps,
    scaleDowns: report.scaleDowns,
  };
}

export function serviceFacts(service: ServiceSummary): NonNullable<Section['facts']> {
  const load = service.unit === 'rps' ? 'requests' : 'demand';
  const facts: [string, string][] = [
    ['Replica-hours', formatNumber(service.replicaHours)],
    ['Replicas', `${formatNumber(service.meanReplicas)} on average, ${formatNumber(service.peakReplicas)} at most`],
    [
      'Overloaded',
      `${formatShare(service.overloadedShare)} of ${load}, ${formatShare(service.overloadedTimeShare)} of the time`,
    ],
    ['Dropped', `${formatShare(service.droppedShare)} of ${load}`],
    ['Scaling actions', `${formatNumber(service.scaleUps)} up, ${formatNumber(service.scaleDowns)} down`],
  ];
  if (service.cost !== null) facts.push(['Cost', formatMoney(service.cost)]);
  return facts;
}
