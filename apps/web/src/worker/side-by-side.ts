import { SECOND_MS } from '@cloudtick/kernel';
import {
  type Chart,
  formatMoney,
  formatNumber,
  formatSeconds,
  formatShare,
  type RunResult,
  type Summary,
} from '@cloudtick/results';
import type { View } from '../answers.ts';
import { overloadedShare, replicaHours } from './headlines.ts';
import { thinned } from './thinning.ts';
import { readRun } from './views.ts';
import type { TaskContext } from './web.worker.ts';

const MOST_DIFFERENCES = 100;
const ABSENT = 'not set';

const ofServices = ({ services }: Summary, figure: (service: Summary['services'][0]) => number) =>
  services.length > 0 ? services.reduce((sum, service) => sum + figure(service), 0) : null;
const ofJobs = ({ jobs }: Summary, figure: number | null) => (jobs.submitted > 0 ? figure : null);

const FIGURES: [label: string, of: (run: Summary) => number | null, format: (value: number | null) => string][] = [
  ['Cost', (run) => run.cost, formatMoney],
  ['Replica-hours', replicaHours, formatNumber],
  ['Overloaded', overloadedShare, formatShare],
  ['Scaling actions', (run) => ofServices(run, ({ scaleUps, scaleDowns }) => scaleUps + scaleDowns), formatNumber],
  ['Jobs completed', (run) => ofJobs(run, run.jobs.completed), formatNumber],
  ['Mean wait', (run) => run.jobs.meanWaitSeconds, formatSeconds],
  ['Makespan', (run) => ofJobs(run, run.jobs.makespanSeconds), formatSeconds],
  ['Energy (kWh)', (run) => run.energyKwh, formatNumber],
];

export async function sideBySide({ folders }: { folders: string[] }, { workspace }: TaskContext): Promise<View> {
  const runs = await Promise.all(folders.map((folder) => readRun(folder, workspace)));
  const changed = differences(runs.map(({ scenario }) => scenario));
  // Runs of one name are told apart by the first thing that differs between them.
  const isOneName = runs.every(({ summary }) => summary.name === runs[0].summary.name);
  const names = runs.map(({ summary }, at) => {
    const mark = isOneName && changed.length > 0 ? workspace.shorten(changed[0][at + 1]) : summary.name;
    return `${String.fromCharCode(65 + at)}: ${mark}`;
  });
  const figures = FIGURES.flatMap(([label, of, format]) => {
    const values = runs.map(({ summary }) => of(summary));
    const change = (value: number | null) => {
      const share = value === null || !values[0] ? 0 : value / values[0] - 1;
      return share === 0 ? '' : ` (${share > 0 ? '+' : ''}${formatShare(share)})`;
    };
    return values.every((value) => value === null)
      ? []
      : [[label, ...values.map((value) => format(value) + change(value))]];
  });
  const rows = changed.slice(0, MOST_DIFFERENCES).map((row) => row.map((cell) => workspace.shorten(cell)));
  const notes = changed.length > rows.length ? [`${changed.length - rows.length} more keys differ.`] : [];
  return thinned({
    title: 'Side by side',
    subtitle: `${runs.length} runs${isOneName ? ` of ${runs[0].summary.name}` : ''}. Changes are from run A.`,
    sections: [
      { title: 'Results', table: { head: ['Figure', ...names], rows: figures }, charts: chartsOf(runs, names) },
      rows.length > 0
        ? { title: 'What differs', table: { head: ['Key', ...names], rows, textColumns: 1 + names.length }, notes }
        : { title: 'What differs', notes: ['Nothing: the scenarios are the same.'] },
    ],
  });
}

/** A row for each dotted key whose value is not the same in all. Those that all have come first. */
function differences(scenarios: unknown[]): string[][] {
  const leaves = (node: unknown, key: string): [string, string][] =>
    node !== null && typeof node === 'object'
      ? Object.entries(node).flatMap(([name, child]) => leaves(child, key ? `${key}.${name}` : name))
      : [[key, String(node)]];
  const flat = scenarios.map((scenario) => new Map(leaves(scenario, '')));
  return [...new Set(flat.flatMap((values) => [...values.keys()]))]
    .map((key) => [key, ...flat.map((values) => values.get(key) ?? ABSENT)])
    .filter(([, ...values]) => new Set(values).size > 1)
    .sort((a, b) => Number(a.includes(ABSENT)) - Number(b.includes(ABSENT)));
}

function chartsOf(runs: RunResult[], names: string[]): Chart[] {
  const endMs = Math.max(...runs.map(({ summary }) => summary.simulatedSeconds)) * SECOND_MS;
  const overlay = (title: string, unit: string, trackName: string, of: 'mean' | 'max'): Chart[] => {
    const tracks = runs.map(({ timeline }) => timeline.find(({ name }) => name === trackName));
    const lines = tracks.map((track, at) => ({
      name: names[at],
      stepMs: track?.bucketMs ?? endMs,
      values: track?.[of] ?? [],
    }));
    return tracks.some((track) => track?.max.some(Boolean)) ? [{ kind: 'time', title, unit, endMs, lines }] : [];
  };
  const series = runs.flatMap(({ summary }, at) => {
    const [share, y] = [overloadedShare(summary), replicaHours(summary)];
    return share === null || y === null ? [] : { name: names[at], points: [{ x: 100 * share, y }] };
  });
  const frontier: Chart = {
    kind: 'points',
    title: 'Replicas paid for against overload',
    unit: 'replica-hours',
    xUnit: 'overloaded (%)',
    series,
  };
  return [
    ...(series.length > 1 ? [frontier] : []),
    ...overlay('Replicas of the first service', 'replicas', 'replicas', 'mean'),
    ...overlay('Job queue', 'tasks', 'waitingTasks', 'max'),
  ];
}
