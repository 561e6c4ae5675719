import { type Chart, type Line, loadUnit, type RunResult } from '@cloudtick/results';
import { originOf } from '@cloudtick/results/charts';
import type { ComparedPolicy, Comparison } from './comparison.ts';
import { FIGURES, type Figure, type FigureKey } from './figures.ts';

export function labelOf({ name, isBound }: ComparedPolicy): string {
  return isBound ? `${name} (lower bound)` : name;
}

export function barCharts({ policies, isRandom }: Comparison, keys: FigureKey[]): Chart[] {
  return keys.flatMap((key): Chart[] => {
    const { label, chart }: Figure = FIGURES[key];
    if (!chart) return [];
    const [unit, factor] = chart;
    const measured = policies.flatMap(({ figures }) => figures[key] ?? []);
    const values = measured.map(({ mean }) => mean * factor);
    const intervals = measured.map(
      ({ interval }): [number, number] | null => interval && [Math.max(0, interval[0]) * factor, interval[1] * factor],
    );
    const series = [{ name: label, values, intervals: isRandom ? intervals : undefined }];
    return [{ kind: 'bars', title: label, unit, categories: policies.map(({ name }) => name), series }];
  });
}

/** What each scaler pays, against how often it fails its users. Nearer the origin is better. */
export function tradeOffCharts({ policies }: Comparison): Chart[] {
  const { figures } = policies[0];
  // Where there are services, the total cost may be mostly that of hosts, which their scaler does not change.
  const paid = (['replicaHours', 'cost', 'vmHours'] as const).find((key) => figures[key]);
  const suffered = (['overloadedShare', 'meanWaitSeconds'] as const).find((key) => figures[key]);
  if (!paid || !suffered) return [];
  const [title, xUnit, factor] =
    suffered === 'overloadedShare'
      ? ['Cost against overload', '% of requests overloaded', 100]
      : ['Cost against waiting', 'mean wait in seconds', 1];
  const series = policies.map((policy) => {
    const x = (policy.figures[suffered]?.mean ?? 0) * factor;
    return { name: labelOf(policy), points: [{ x, y: policy.figures[paid]?.mean ?? 0, label: labelOf(policy) }] };
  });
  return [{ kind: 'points', title, xUnit, unit: FIGURES[paid].label.toLowerCase(), series }];
}

/** The first service's capacity, or else the first datacenter's queue, under each policy with the first seed. */
export function timelineCharts({ policies, compared }: Comparison, results: RunResult[]): Chart[] {
  const [service] = compared === 'scalers' ? results[0].summary.services : [];
  const subject = service?.name ?? results[0].summary.datacenters[0].name;
  const line = ({ timeline }: RunResult, trackName: string, of: 'mean' | 'max', name: string): Line[] => {
    const track = timeline.find((each) => each.name === trackName && each.subject === subject);
    return track ? [{ name, stepMs: track.bucketMs, values: track[of] }] : [];
  };
  const endMs = 1000 * Math.max(...results.map(({ summary }) => summary.simulatedSeconds));
  const lines = policies.flatMap((policy, at) =>
    line(results[at], service ? 'capacity' : 'waitingTasks', 'mean', labelOf(policy)),
  );
  if (!service) return [{ kind: 'time', title: `Job queue of ${subject}`, unit: 'tasks', endMs, lines }];
  const demand = line(results[0], 'demand', 'max', 'Demand').map(
    (each): Line => ({ ...each, role: 'demand', filled: true }),
  );
  const unit = loadUnit(service.unit);
  return [
    {
      kind: 'time',
      title: `Ready capacity of ${subject}`,
      unit,
      originMs: originOf(results[0], subject),
      endMs,
      lines: [...lines, ...demand],
    },
  ];
}
