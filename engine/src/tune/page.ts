import {
  type Chart,
  formatMoney,
  formatNumber,
  formatSeconds,
  formatShare,
  type Page,
  type RunResult,
  type Section,
} from '@cloudtick/results';
import { serviceCharts } from '@cloudtick/results/charts';
import type { Tried, Tuning } from './tuning.ts';

const ROWS = [
  ['present', 'Present settings'],
  ['tuned', 'Tuned settings'],
  ['predictive', 'Predictive, for comparison'],
  ['clairvoyant', 'Clairvoyant lower bound'],
] as const;

export function tuningPage(tuning: Tuning, later: Record<string, RunResult>): Page {
  const { service, policy, maxOverload, splitSeconds, endSeconds, warnings, assumptions, trials } = tuning;
  const sections: Section[] = [
    settingsSection(tuning),
    ...(warnings.length > 0 ? [{ title: 'Warnings', notes: warnings }] : []),
    laterSection(tuning, later),
    searchSection(tuning),
    ...(assumptions.length > 0 ? [{ title: 'Assumed', notes: assumptions }] : []),
  ];
  const parts = `searched on the first ${formatSeconds(splitSeconds)}, reported on the last ${formatSeconds(endSeconds - splitSeconds)}`;
  return {
    title: `Tuning ${service} (${policy}) to at most ${formatShare(maxOverload)} overloaded`,
    subtitle: `${trials.length} settings ${parts}`,
    sections,
  };
}

function settingsSection({ settings, present }: Tuning): Section {
  const rows = Object.entries(settings).map(([key, value]) => [key, String(present[key] ?? ''), String(value)]);
  return rows.length > 0
    ? { title: 'What to set', table: { head: ['Key', 'Present', 'Tuned'], rows } }
    : { title: 'What to set', notes: ['Nothing that was tried beats the present settings.'] };
}

function laterSection({ later }: Tuning, results: Record<string, RunResult>): Section {
  const { cost, latency, replicaHours } = later.present;
  const rows = ROWS.flatMap(([key, label]) => {
    const figures = later[key];
    if (!figures) return [];
    const change = replicaHours > 0 ? figures.replicaHours / replicaHours - 1 : 0;
    return [
      [
        label,
        formatNumber(figures.replicaHours),
        key === 'present' ? '' : `${change > 0 ? '+' : ''}${formatShare(change)}`,
        formatShare(figures.overloadedShare),
        formatShare(figures.droppedShare),
        ...(cost === null ? [] : [formatMoney(figures.cost)]),
        ...(latency ? [formatSeconds(figures.latency?.p99Seconds ?? null)] : []),
      ],
    ];
  });
  const head = [
    '',
    'Replica-hours',
    'Change',
    'Overloaded',
    'Dropped',
    ...(cost === null ? [] : ['Cost']),
    ...(latency ? ['p99 latency'] : []),
  ];
  const charts = ROWS.slice(0, 2).map(([key, label]) => ({
    ...serviceCharts(results[key], later.present)[0],
    title: `${label}: demand and ready capacity`,
  }));
  return { title: 'On the later part, which the search did not see', table: { head, rows }, charts };
}

function searchSection({ earlier, frontier, trials, maxOverload }: Tuning): Section {
  const { present, tuned } = earlier;
  const describe = ({ settings }: Tried) =>
    Object.entries(settings)
      .map(([key, value]) => `${key.replace('scaler.', '')} ${value}`)
      .join(', ');
  // Bisection passes through settings so far off that they would squash the rest into a corner.
  const mostOverload = Math.max(5 * maxOverload, 0.01, 1.2 * present.overloadedShare, 1.2 * tuned.overloadedShare);
  const mostCost = 2 * Math.max(present.replicaHours, tuned.replicaHours);
  const pointsOf = (all: Tried[]) =>
    all
      .filter(({ overloadedShare, replicaHours }) => overloadedShare <= mostOverload && replicaHours <= mostCost)
      .map((trial) => ({ x: 100 * trial.overloadedShare, y: trial.replicaHours, label: describe(trial) }));
  const chart: Chart = {
    kind: 'points',
    title: 'Cost against overload',
    xUnit: '% overloaded',
    unit: 'replica-hours',
    series: [
      { name: 'Tried', points: pointsOf(trials) },
      { name: 'Frontier', joined: true, points: pointsOf(frontier) },
      { name: 'Present', points: pointsOf([present]) },
      { name: 'Tuned', points: pointsOf([tuned]) },
    ],
    xLimits: [{ name: 'Limit', value: 100 * maxOverload }],
  };
  const figures = ({ replicaHours, overloadedShare }: Tried) =>
    `${formatNumber(replicaHours)} replica-hours, ${formatShare(overloadedShare)} overloaded`;
  return {
    title: 'On the earlier part',
    facts: [
      ['Present settings', figures(present)],
      ['Tuned settings', figures(tuned)],
    ],
    charts: [chart],
  };
}
