import { SECOND_MS } from '@cloudtick/kernel';
import type { RunResult } from '../result.ts';
import type { Line, TimeChart } from './chart.ts';

type LineSpec = Omit<Line, 'stepMs' | 'values' | 'from'> & { track: string; of?: 'mean' | 'max' };

/** One subject's tracks, as the lines of charts. A line whose track the run lacks is left out. */
class Subject {
  constructor(
    private readonly result: RunResult,
    private readonly name: string,
  ) {}

  track(name: string) {
    return this.result.timeline.find((track) => track.subject === this.name && track.name === name);
  }

  chart(title: string, unit: string, specs: LineSpec[]): TimeChart {
    const lines = specs.flatMap(({ track: name, of = 'mean', ...line }) => {
      const track = this.track(name);
      return track ? [{ ...line, stepMs: track.bucketMs, values: track[of] }] : [];
    });
    return { kind: 'time', title, unit, endMs: this.result.summary.simulatedSeconds * SECOND_MS, lines };
  }

  /** The stretches in which a track is above zero. */
  spans(name: string): [number, number][] {
    const spans: [number, number][] = [];
    const { max = [], bucketMs = 0 } = this.track(name) ?? {};
    for (const [bucket, value] of max.entries()) {
      if (!value) continue;
      if (max[bucket - 1]) spans[spans.length - 1][1] += bucketMs;
      else spans.push([bucket * bucketMs, (bucket + 1) * bucketMs]);
    }
    return spans;
  }
}

export function serviceCharts(result: RunResult, { name, unit }: { name: string; unit: string }): TimeChart[] {
  const subject = new Subject(result, name);
  const load = subject.chart('Demand, forecast and ready capacity', unit === 'rps' ? 'requests/s' : unit, [
    { name: 'Demand', track: 'demand', of: 'max', role: 'demand' },
    { name: 'Forecast', track: 'forecast', role: 'forecast' },
    { name: 'Capacity', track: 'capacity', role: 'capacity' },
  ]);
  return [
    { ...load, marks: { name: 'Overloaded', spans: subject.spans('overloaded') } },
    subject.chart('Request queue', unit === 'rps' ? 'requests' : 'core-seconds', [
      { name: 'Backlog', track: 'backlog', of: 'max', role: 'trouble', filled: true },
    ]),
  ];
}

export function datacenterCharts(result: RunResult, name: string): TimeChart[] {
  const subject = new Subject(result, name);
  return [
    subject.chart('CPU in use', 'cores', [
      { name: 'In use', track: 'busyCores', role: 'demand', filled: true },
      { name: 'Capacity', track: 'cores', role: 'capacity' },
    ]),
    subject.chart('Job queue', 'tasks', [
      { name: 'Waiting', track: 'waitingTasks', of: 'max', role: 'trouble', filled: true },
    ]),
    subject.chart('Power', 'watts', [{ name: 'Power', track: 'watts', role: 'forecast' }]),
  ].filter(({ lines }) => lines.length > 0);
}
