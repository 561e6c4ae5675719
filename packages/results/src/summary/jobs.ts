import { SECOND_MS } from '@cloudtick/kernel';
import type { JobTotals } from '@cloudtick/protocol';
import { formatNumber, formatSeconds } from '../format.ts';
import type { Section } from '../page.ts';

export type JobsSummary = ReturnType<typeof summariseJobs>;

/** Waits are over the jobs that started, and slowdown over those that completed. */
export function summariseJobs(shards: JobTotals[]) {
  const sum = (key: Exclude<keyof JobTotals, 'reasons'>) => shards.reduce((total, shard) => total + shard[key], 0);
  const most = (key: 'makespanMs' | 'maxWaitMs') => Math.max(...shards.map((shard) => shard[key])) / SECOND_MS;
  const mean = (total: number, count: number) => (count > 0 ? total / count : null);
  const reasons: Record<string, number> = {};
  for (const [reason, count] of shards.flatMap((shard) => Object.entries(shard.reasons))) {
    reasons[reason] = (reasons[reason] ?? 0) + count;
  }
  return {
    submitted: sum('submitted'),
    completed: sum('completed'),
    failed: sum('failed'),
    rejected: sum('rejected'),
    unfinished: sum('unfinished'),
    reasons,
    makespanSeconds: most('makespanMs'),
    meanWaitSeconds: mean(sum('waitMs') / SECOND_MS, sum('started')),
    maxWaitSeconds: most('maxWaitMs'),
    meanParentWaitSeconds: mean(sum('parentWaitMs') / SECOND_MS, sum('started')),
    meanBoundedSlowdown: mean(sum('boundedSlowdown'), sum('completed')),
    preemptions: sum('preemptions'),
    retries: sum('retries'),
    evictions: sum('evictions'),
  };
}

export function jobFacts(jobs: JobsSummary): NonNullable<Section['facts']> {
  const forParents = jobs.meanParentWaitSeconds ? ` (${formatSeconds(jobs.meanParentWaitSeconds)} for parents)` : '';
  const setbacks = Object.entries({ preempted: jobs.preemptions, retried: jobs.retries, evicted: jobs.evictions })
    .filter(([, count]) => count > 0)
    .map(([what, count]) => `${formatNumber(count)} ${what}`);
  const facts: [string, string][] = [
    ['Completed', `${formatNumber(jobs.completed)} of ${formatNumber(jobs.submitted)}`],
    ...Object.entries(jobs.reasons).map(([reason, count]): [string, string] => [
      'Not completed',
      `${formatNumber(count)}: ${reason}`,
    ]),
    ['Makespan', formatSeconds(jobs.makespanSeconds)],
    ['Mean wait', `${formatSeconds(jobs.meanWaitSeconds)}${forParents}`],
    ['Longest wait', formatSeconds(jobs.maxWaitSeconds)],
    ['Mean bounded slowdown', formatNumber(jobs.meanBoundedSlowdown)],
  ];
  return setbacks.length > 0 ? [...facts, ['Instances', setbacks.join(', ')]] : facts;
}
