import type { Progress } from '@cloudtick/engine';
import { SECOND_MS } from '@cloudtick/kernel';
import { formatMoney, formatNumber, formatSeconds, loadUnit, type Role, type TimeChart } from '@cloudtick/results';
import type { Facts, WorkProgress } from '../answers.ts';
import { peaksOf } from './thinning.ts';

const BUCKETS = 240;
const MOST_TARGETS = 2;

type Reading = [title: string, unit: string, role: Role, value: number];

/** Charts that grow as a run goes on, from the progress that is sampled. */
export function liveCharts(): (progress: Progress) => WorkProgress {
  const history = new Map<string, number[]>();
  let stepMs = SECOND_MS;
  return ({ simulatedMs, share, jobsEnded, jobsWaiting, cost, targets }) => {
    for (; simulatedMs > BUCKETS * stepMs; stepMs *= 2) {
      for (const [title, values] of history) history.set(title, peaksOf(values, 2) as number[]);
    }
    const readings = targets.slice(0, MOST_TARGETS).flatMap(({ name, demand, unit, ready }): Reading[] => [
      [`Demand on ${name}`, loadUnit(unit), 'demand', demand],
      [`Ready replicas of ${name}`, 'replicas', 'capacity', ready],
    ]);
    const facts: Facts = [['Simulated', formatSeconds(simulatedMs / SECOND_MS)]];
    if (jobsEnded + jobsWaiting > 0) {
      readings.push(['Jobs done', 'jobs', 'capacity', jobsEnded], ['Jobs waiting', 'jobs', 'trouble', jobsWaiting]);
      facts.push(['Jobs done', formatNumber(jobsEnded)], ['Jobs waiting', formatNumber(jobsWaiting)]);
    }
    if (cost) facts.push(['Cost so far', formatMoney(cost)]);
    const charts = readings.map(([title, unit, role, value]): TimeChart => {
      const values = history.get(title) ?? [];
      while (values.length * stepMs < simulatedMs) values.push(value);
      history.set(title, values);
      const endMs = Math.max(SECOND_MS, simulatedMs / (share || 1));
      return { kind: 'time', title, unit, endMs, lines: [{ name: title, role, stepMs, values, filled: true }] };
    });
    return { share, facts, charts };
  };
}
