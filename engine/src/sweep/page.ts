import { type Chart, formatNumber, type Page, type Section } from '@cloudtick/results';
import { FIGURES, type Figure } from '../experiments/compare/figures.ts';
import { type SweepPoint, type SweepSummary, settingText } from './summary.ts';

const ROWS_IN_TERMINAL = 60;
const ROWS_IN_REPORT = 2000;
const FAILURES_SHOWN = 10;
const MOST_BARS = 96;
const MOST_BAR_SERIES = 8;
const MOST_CELLS = 3000;

interface Headline {
  key: string;
  label: string;
  unit: string;
  format(value: number): string;
  /** From the figure to the chart's unit. */
  scale: number;
}

const HEADLINES: Headline[] = Object.entries<Figure>({
  replicaHours: FIGURES.replicaHours,
  overloadedShare: FIGURES.overloadedShare,
  'jobs.meanWaitSeconds': FIGURES.meanWaitSeconds,
  'jobs.meanBoundedSlowdown': FIGURES.meanBoundedSlowdown,
  'jobs.makespanSeconds': FIGURES.makespanSeconds,
  cost: FIGURES.cost,
  energyKwh: FIGURES.energyKwh,
}).map(([key, { label, format, chart: [unit, scale] = [label, 1] }]) => ({ key, label, format, unit, scale }));

export function sweepPage(summary: SweepSummary): Page {
  const { name, points, runs, seeds, assumptions } = summary;
  const headlines = HEADLINES.filter(({ key }) => points.some(({ figures }) => key in figures));
  const isLong = points.length > ROWS_IN_TERMINAL;
  const sections: Section[] = [
    { title: 'Results', table: tableOf(summary, headlines, ROWS_IN_TERMINAL), notes: notesOn(summary) },
    ...failures(summary),
    {
      title: 'Charts',
      charts: [...tradeOff(summary, headlines), ...headlines.flatMap((headline) => chartOf(summary, headline))],
      detail: true,
    },
    ...(isLong ? [{ title: 'More results', table: tableOf(summary, headlines, ROWS_IN_REPORT), detail: true }] : []),
    ...(assumptions.length > 0 ? [{ title: 'Assumed', notes: assumptions }] : []),
  ];
  return {
    title: name,
    subtitle: `a sweep of ${formatNumber(runs.length)} runs${seeds > 1 ? `, ${seeds} seeds at each point` : ''}`,
    sections,
  };
}

function tableOf({ vary, points }: SweepSummary, headlines: Headline[], rows: number): Section['table'] {
  const cell = ({ figures, runs }: SweepPoint, { key, format }: Headline) => {
    if (!(key in figures)) return runs === 0 ? 'failed' : 'n/a';
    const { mean, interval } = figures[key];
    return interval && interval[1] > mean ? `${format(mean)} ± ${format(interval[1] - mean)}` : format(mean);
  };
  return {
    head: [...vary.map(({ key }) => key), ...headlines.map(({ label }) => label)],
    rows: points
      .slice(0, rows)
      .map((point) => [
        ...Object.values(point.settings).map(settingText),
        ...headlines.map((headline) => cell(point, headline)),
      ]),
    textColumns: vary.length,
  };
}

function notesOn({ points, runs, seeds }: SweepSummary): string[] {
  const notes =
    points.length > ROWS_IN_TERMINAL
      ? [`These are the first ${ROWS_IN_TERMINAL} points. results.csv has every run.`]
      : [];
  const seedMatters = runs.some(({ digest }, run) => digest !== runs[run - (run % seeds)].digest);
  if (seeds > 1)
    notes.push(
      seedMatters
        ? 'Each figure is a mean over seeds, with its 95% confidence interval.'
        : 'Nothing here is random: every seed gave the same run.',
    );
  const lossy = runs.filter(
    ({ figures }) => figures && (figures['jobs.completed'] ?? 0) < (figures['jobs.submitted'] ?? 0),
  ).length;
  if (lossy > 0)
    notes.push(`In ${formatNumber(lossy)} of the runs some jobs did not complete. results.csv has the counts.`);
  return notes;
}

function failures({ runs, failed }: SweepSummary): Section[] {
  const notes = runs
    .filter(({ error }) => error !== undefined)
    .slice(0, FAILURES_SHOWN)
    .map((run) => `${labelOf(run)}, seed ${run.seed}: ${run.error?.replace(/\n\s*/g, ' ')}`);
  return failed > 0 ? [{ title: `Failed runs: ${formatNumber(failed)}`, notes }] : [];
}

function labelOf({ settings }: Pick<SweepPoint, 'settings'>): string {
  return Object.entries(settings)
    .map(([key, value]) => `${key}=${settingText(value)}`)
    .join(', ');
}

function plotted({ figures }: SweepPoint, { key, scale }: Headline): number | null {
  return key in figures ? scale * figures[key].mean : null;
}

/** The last key runs along the axis, and the combinations of the others are series of bars or rows of a heat map. */
function chartOf({ vary, points }: SweepSummary, headline: Headline): Chart[] {
  const along = vary.at(-1);
  if (!along || points.length > MOST_CELLS) return [];
  const { label: title, unit, key, scale } = headline;
  const columns = along.values.map(settingText);
  const groups = Array.from({ length: points.length / columns.length }, (_, at) =>
    points.slice(at * columns.length, (at + 1) * columns.length),
  );
  const names = groups.map(
    ([{ settings }]) => Object.values(settings).slice(0, -1).map(settingText).join(', ') || title,
  );
  const values = groups.map((group) => group.map((point) => plotted(point, headline)));
  if (points.length > MOST_BARS || groups.length > MOST_BAR_SERIES)
    return [{ kind: 'heat', title, unit, xUnit: along.key, columns, rows: names, values }];
  const intervalOf = ({ figures }: SweepPoint): [number, number] | null => {
    const interval = figures[key]?.interval;
    return interval ? [scale * interval[0], scale * interval[1]] : null;
  };
  const series = groups.map((group, at) => ({ name: names[at], values: values[at], intervals: group.map(intervalOf) }));
  return [{ kind: 'bars', title, unit, xUnit: along.key, categories: columns, series }];
}

/** What each point spends, against the trouble that it leaves. */
function tradeOff({ points }: SweepSummary, headlines: Headline[]): Chart[] {
  const first = (...keys: string[]) => keys.flatMap((key) => headlines.filter((headline) => headline.key === key))[0];
  const [spent, trouble] = [
    first('replicaHours', 'cost', 'energyKwh'),
    first('overloadedShare', 'jobs.meanWaitSeconds'),
  ];
  if (!spent || !trouble || points.length < 2 || points.length > MOST_CELLS) return [];
  const dots = points.flatMap((point) => {
    const [x, y] = [plotted(point, spent), plotted(point, trouble)];
    return x === null || y === null ? [] : [{ x, y, label: labelOf(point) }];
  });
  const title = `${trouble.label} against ${spent.label.toLowerCase()}`;
  return [
    { kind: 'points', title, unit: trouble.unit, xUnit: spent.unit, series: [{ name: 'Settings', points: dots }] },
  ];
}
