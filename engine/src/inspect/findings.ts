import { formatNumber, formatSeconds, type Section } from '@cloudtick/results';
import type { Remarks } from '@cloudtick/workload';

export const PLOT_POINTS = 960;
const SKETCH_WIDTH = 64;
const BARS = '▁▂▃▄▅▆▇█';

/** What was found in a file of one kind. */
export interface Findings {
  format: string;
  units: string;
  totals: Record<string, unknown>;
  facts: [label: string, value: string][];
  sections?: Section[];
  remarks?: Remarks;
}

/** A chart of `values`, which are evenly spread over `endMs`, with a line of bars for a terminal. */
export function plot(title: string, unit: string, values: number[], endMs: number, originMs?: number): Section {
  const width = Math.min(SKETCH_WIDTH, values.length);
  const peaks = Array.from({ length: width }, (_, at) =>
    Math.max(...values.slice(Math.floor((at * values.length) / width), Math.floor(((at + 1) * values.length) / width))),
  );
  const [least, most] = [Math.min(0, ...peaks), Math.max(...peaks)];
  const sketch = peaks.map((peak) => BARS[Math.round(((BARS.length - 1) * (peak - least)) / (most - least || 1))]);
  const lines = [{ name: title, role: 'demand' as const, stepMs: endMs / values.length, values, filled: true }];
  return {
    title,
    facts: [[sketch.join(''), `up to ${formatNumber(most)} over ${formatSeconds(endMs / 1000)}`]],
    charts: [{ kind: 'time', title, unit, endMs, originMs, lines }],
  };
}
