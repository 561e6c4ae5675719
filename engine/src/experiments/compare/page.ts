import { formatShare, type Page, type RunResult, readingNotes, type Section } from '@cloudtick/results';
import type { Estimate } from '../estimate.ts';
import { barCharts, labelOf, timelineCharts, tradeOffCharts } from './charts.ts';
import type { ComparedPolicy, Comparison, Measured } from './comparison.ts';
import { FIGURES, type FigureKey } from './figures.ts';

const SERVICES: Topic = {
  title: 'Services',
  keys: [
    'replicaHours',
    'wastedReplicaHours',
    'overloadedShare',
    'droppedShare',
    'sloMissedShare',
    'unplacedTimeShare',
    'scalingActions',
  ],
};
const JOBS: Topic = {
  title: 'Jobs',
  keys: ['meanWaitSeconds', 'maxWaitSeconds', 'meanBoundedSlowdown', 'makespanSeconds', 'jobsNotCompleted'],
};
const QOS: Topic = { title: 'Quality of service', keys: ['satisfaction', 'nodeUtilisation', 'loadBalance'] };
const TOTALS: Topic = { title: 'Totals', keys: ['cpuUtilisation', 'vmHours', 'energyKwh', 'cost'] };

interface Topic {
  title: string;
  keys: FigureKey[];
}

/** `firstRuns` has each policy's run under the first seed. */
export function comparisonPage(comparison: Comparison, firstRuns: RunResult[]): Page {
  const { name, compared, policies, seeds, isRandom, assumptions } = comparison;
  const topics = compared === 'scalers' ? [SERVICES, JOBS, QOS, TOTALS] : [JOBS, QOS, SERVICES, TOTALS];
  const sections = topics.flatMap((topic) => topicSections(comparison, topic));
  if (compared === 'scalers') sections[0]?.charts?.unshift(...tradeOffCharts(comparison));
  sections.push(
    {
      title: isRandom ? `Over time, with seed ${seeds[0]}` : 'Over time',
      charts: timelineCharts(comparison, firstRuns),
    },
    { title: 'Notes', notes: [...methodNotes(comparison), ...assumptions, ...readingNotes(comparison)] },
  );
  const runs = seeds.length > 1 ? `${seeds.length} seeds` : 'one run';
  return { title: name, subtitle: `${policies.length} ${compared}, ${runs} each`, sections };
}

function topicSections(comparison: Comparison, { title, keys: all }: Topic): Section[] {
  const { policies, baseline } = comparison;
  const isTelling = (key: FigureKey) =>
    key !== 'jobsNotCompleted' || policies.some(({ figures }) => figures[key]?.mean);
  const keys = all.filter((key) => policies[0].figures[key] && isTelling(key));
  if (keys.length === 0) return [];
  const table = (rows: ComparedPolicy[], cell: (measured: Measured, key: FigureKey) => string) => ({
    head: ['Policy', ...keys.map((key) => FIGURES[key].label)],
    rows: rows.map((policy) => [labelOf(policy), ...keys.map((key) => cell(policy.figures[key] as Measured, key))]),
  });
  const level = table(policies, (measured, key) => withMargin(measured, FIGURES[key].format));
  const against = table(policies.slice(1), ({ difference }, key) =>
    changeText(difference as Estimate, key, policies[0].figures[key]?.mean ?? 0),
  );
  return [
    { title, table: level, charts: barCharts(comparison, keys) },
    { title: `${title}, against ${baseline}`, table: against, detail: title === TOTALS.title },
  ];
}

function withMargin({ mean, interval }: Estimate, format: (value: number) => string): string {
  return interval && interval[1] > mean ? `${format(mean)} ± ${format(interval[1] - mean)}` : format(mean);
}

/** As a share of the baseline's mean; or in the figure's own unit, where that is a share already or the change dwarfs it. */
function changeText(difference: Estimate, key: FigureKey, baselineMean: number): string {
  const { mean, interval } = difference;
  const { format } = FIGURES[key];
  if (mean === 0 && !interval?.[1]) return 'same';
  const isShare = format === formatShare;
  const size = (value: number) => {
    if (isShare) return formatShare(Math.abs(value)).replace('%', ' pt');
    return Math.abs(mean) < 10 * baselineMean ? formatShare(Math.abs(value) / baselineMean) : format(Math.abs(value));
  };
  const isUnclear = interval && interval[0] <= 0 && interval[1] >= 0;
  return `${isUnclear ? '~ ' : ''}${mean < 0 ? '-' : '+'}${withMargin(difference, size)}`;
}

function methodNotes({ isRandom, seeds, load }: Comparison): string[] {
  const notes = isRandom
    ? [
        '± is a 95% confidence interval over the seeds. Under each seed, all policies meet the same work and faults.',
        'Differences are paired by seed, and ~ marks one whose interval includes zero.',
      ]
    : [
        seeds.length > 1
          ? 'Every seed gave the same runs, so there are no intervals.'
          : 'One run each, so there are no intervals.',
      ];
  if (load !== null) notes.push(`The datacenter was sized so that the jobs offer a load of ${formatShare(load)}.`);
  return notes;
}
