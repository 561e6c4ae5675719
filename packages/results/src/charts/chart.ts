/** What a chart shows, as plain data. `chartOption` decides how it looks. */
export type Chart = TimeChart | BarChart | PointChart;

/** What a line means, which gives it the same colour in every chart. Others are coloured in turn. */
export type Role = 'demand' | 'capacity' | 'forecast' | 'trouble';

export interface Line {
  name: string;
  role?: Role;
  /** Value n holds from `n * stepMs` after the chart's start. Null leaves a gap. */
  stepMs: number;
  values: (number | null)[];
  /** With this, the line is a band from here up to `values`. */
  from?: (number | null)[];
  filled?: boolean;
}

export interface TimeChart {
  kind: 'time';
  title: string;
  unit: string;
  startMs?: number;
  endMs: number;
  lines: Line[];
  /** Stretches to mark as trouble. */
  marks?: { name: string; spans: [fromMs: number, toMs: number][] };
}

export interface BarChart {
  kind: 'bars';
  title: string;
  unit: string;
  categories: string[];
  series: { name: string; values: (number | null)[]; intervals?: ([low: number, high: number] | null)[] }[];
  stacked?: boolean;
}

export interface PointChart {
  kind: 'points';
  title: string;
  xUnit: string;
  unit: string;
  series: { name: string; joined?: boolean; points: { x: number; y: number; label?: string }[] }[];
}
