import { HOUR_MS, MINUTE_MS, SECOND_MS } from '@cloudtick/kernel';
import type { Elasticity, Latency, ServiceReport } from '@cloudtick/protocol';
import type { RunSpec } from '@cloudtick/scenario';
import { FIRST_DATE_MS, formatMoney, formatNumber, formatSeconds, formatShare } from '../format.ts';
import type { Section } from '../page.ts';

export type ServiceSummary = ReturnType<typeof summariseService>;

export function summariseService(report: ServiceReport, { scenario, targets }: RunSpec) {
  const { name, unit, scaler, originMs } = targets[report.target];
  const { replica, slo } = scenario.services[report.target];
  const { pricePerHour } = replica;
  const { latency, elasticity, unplacedMs } = report;
  const dateAt = (timeMs: number) => (originMs >= FIRST_DATE_MS ? new Date(originMs + timeMs).toISOString() : null);
  const replicaHours = report.replicaMs / HOUR_MS;
  return {
    name,
    policy: scaler.policy,
    unit,
    /** The date of time 0, where the demand has dates. */
    start: dateAt(0),
    replicaHours,
    meanReplicas: share(report.replicaMs, report.measuredMs),
    peakReplicas: report.peakReplicas,
    cost: pricePerHour === undefined ? null : pricePerHour * replicaHours,
    requests: report.requests,
    overloadedShare: share(report.overloadedRequests, report.requests),
    overloadedTimeShare: share(report.overloadedMs, report.measuredMs),
    worstOverloads: report.overloads.map(({ fromMs, toMs, requests, leastCovered }) => ({
      startSeconds: fromMs / SECOND_MS,
      /** Null for a series whose times are not dates. */
      start: dateAt(fromMs),
      seconds: (toMs - fromMs) / SECOND_MS,
      requests,
      leastCovered,
    })),
    unplacedTimeShare: unplacedMs === undefined ? null : share(unplacedMs, report.measuredMs),
    droppedRequests: report.droppedRequests,
    droppedShare: share(report.droppedRequests, report.requests),
    scaleUps: report.scaleUps,
    scaleDowns: report.scaleDowns,
    latency: latency && Number.isFinite(latency.meanMs) ? summariseLatency(latency) : null,
    slo:
      latency && slo
        ? {
            latencySeconds: slo.latency / SECOND_MS,
            /** Requests that were too slow, or dropped. */
            missedShare: share(latency.slowRequests + report.droppedRequests, report.requests),
            outsideTimeShare: share(latency.outsideMs, report.measuredMs),
          }
        : null,
    elasticity: elasticity ? summariseElasticity(elasticity, report.measuredMs) : null,
  };
}

function summariseLatency({ meanMs, p50Ms, p95Ms, p99Ms }: Latency) {
  return {
    meanSeconds: meanMs / SECOND_MS,
    p50Seconds: p50Ms / SECOND_MS,
    p95Seconds: p95Ms / SECOND_MS,
    p99Seconds: p99Ms / SECOND_MS,
  };
}

/** SPEC's metrics. An accuracy is a mean number of replicas. */
function summariseElasticity(totals: Elasticity, measuredMs: number) {
  return {
    underAccuracy: share(totals.shortReplicaMs, measuredMs),
    overAccuracy: share(totals.spareReplicaMs, measuredMs),
    underTimeShare: share(totals.shortMs, measuredMs),
    overTimeShare: share(totals.spareMs, measuredMs),
    jitterPerMinute: share(totals.extraChanges, measuredMs / MINUTE_MS),
  };
}

function share(part: number, whole: number): number {
  return whole > 0 ? part / whole : 0;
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
  for (const [rank, { start, startSeconds, seconds, leastCovered }] of service.worstOverloads.slice(0, 3).entries()) {
    const when = start ? `${start.slice(0, 16).replace('T', ' ')} UTC` : `After ${formatSeconds(startSeconds)}`;
    const label = ['Worst overload', 'Second worst', 'Third worst'][rank];
    facts.push([
      label,
      `${when}, for ${formatSeconds(seconds)}, with capacity down to ${formatShare(leastCovered)} of demand`,
    ]);
  }
  const { latency, slo, elasticity, unplacedTimeShare } = service;
  if (unplacedTimeShare)
    facts.push(['Waiting for room', `some replicas, ${formatShare(unplacedTimeShare)} of the time`]);
  if (latency) {
    const [p50, p95, p99] = [latency.p50Seconds, latency.p95Seconds, latency.p99Seconds].map(formatSeconds);
    facts.push(['Latency', `${p50} median, ${p95} at p95, ${p99} at p99`]);
  }
  if (slo) {
    const outside = `${formatShare(slo.missedShare)} of ${load}, ${formatShare(slo.outsideTimeShare)} of the time`;
    facts.push([`Outside the ${formatSeconds(slo.latencySeconds)} SLO`, outside]);
  }
  if (elasticity) {
    const { overAccuracy, underAccuracy } = elasticity;
    facts.push([
      'Against need',
      `${formatNumber(overAccuracy)} replicas spare and ${formatNumber(underAccuracy)} short, on average`,
    ]);
  }
  if (service.cost !== null) facts.push(['Cost', formatMoney(service.cost)]);
  return facts;
}
