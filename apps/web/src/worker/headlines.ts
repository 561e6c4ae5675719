import type { TuneResult } from '@cloudtick/engine/tune';
import type { Generated } from '@cloudtick/engine/workloads';
import { formatMoney, formatNumber, formatSeconds, formatShare, type Summary } from '@cloudtick/results';
import type { View } from '../answers.ts';

type Headlines = NonNullable<View['headlines']>;

export function replicaHours({ services }: Summary): number | null {
  return services.length > 0 ? services.reduce((sum, service) => sum + service.replicaHours, 0) : null;
}

/** That of the service which fared worst, because services' loads need not share a unit. */
export function overloadedShare({ services }: Summary): number | null {
  return services.length > 0 ? Math.max(...services.map((service) => service.overloadedShare)) : null;
}

/** The few figures that answer: what did it cost, and when did it fail? */
export function runHeadlines(summary: Summary): Headlines {
  const { cost, energyKwh, jobs, services } = summary;
  const headlines: Headlines = [];
  if (cost !== null) headlines.push(['Cost', formatMoney(cost), `over ${formatSeconds(summary.simulatedSeconds)}`]);
  if (services.length > 0) {
    const [{ peakReplicas, scaleUps, scaleDowns }, second] = services;
    headlines.push(
      ['Overloaded', formatShare(overloadedShare(summary)), second ? 'of demand, at the worst service' : 'of demand'],
      [
        'Replica-hours',
        formatNumber(replicaHours(summary)),
        second ? `${services.length} services` : `${formatNumber(peakReplicas)} replicas at most`,
      ],
    );
    if (!second && jobs.submitted === 0)
      headlines.push([
        'Scaling actions',
        formatNumber(scaleUps + scaleDowns),
        `${formatNumber(scaleUps)} up, ${formatNumber(scaleDowns)} down`,
      ]);
  }
  if (jobs.submitted > 0) {
    headlines.push(
      ['Jobs completed', formatNumber(jobs.completed), `of ${formatNumber(jobs.submitted)}`],
      ['Mean wait', formatSeconds(jobs.meanWaitSeconds), `${formatSeconds(jobs.maxWaitSeconds)} at most`],
    );
  }
  if (services.length === 0)
    headlines.push(['Makespan', formatSeconds(jobs.makespanSeconds), 'to the last completion']);
  if (energyKwh !== null) headlines.push(['Energy', formatNumber(energyKwh), 'kWh']);
  return headlines;
}

export function workloadHeadlines({ jobs, tasks, rows, meanConcurrentInstances }: Generated): Headlines {
  return [
    ['Jobs', formatNumber(jobs.submitted), `${formatNumber(jobs.completed)} completed`],
    ['Tasks', formatNumber(tasks), `${formatNumber(tasks / jobs.submitted)} in a job`],
    ['Rows', formatNumber(rows), 'one for each attempt at an instance'],
    ['Running at once', formatNumber(meanConcurrentInstances), 'instances on average'],
  ];
}

/** All from the later part of the data, which the search did not see. */
export function tuningHeadlines({ later, maxOverload }: TuneResult['summary']): Headlines {
  const change = ({ replicaHours }: { replicaHours: number }) => {
    const share = replicaHours / later.present.replicaHours - 1;
    return `${share > 0 ? '+' : ''}${formatShare(share)}`;
  };
  const limit = `${later.keepsLimit ? 'within' : 'past'} your limit of ${formatShare(maxOverload)}`;
  const headlines: Headlines = [
    ['Replica-hours once tuned', change(later.tuned), 'on data that the search did not see'],
    ['Overloaded once tuned', formatShare(later.tuned.overloadedShare), limit],
    ['Overloaded now', formatShare(later.present.overloadedShare), 'of demand'],
  ];
  if (later.predictive) {
    headlines.push([
      'Replica-hours with prediction',
      change(later.predictive),
      `${formatShare(later.predictive.overloadedShare)} overloaded`,
    ]);
  }
  return headlines;
}
