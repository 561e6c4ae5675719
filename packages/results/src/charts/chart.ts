/** What a chart shows, as plain data. `chartLayout` decides how it looks. */
export type Chart = TimeChart | BarChart | PointChart | Histogram | BoxChart | HeatMap | GanttChart | GraphChart;

/** What a line means, which gives it the same colour in every chart. Others are coloured in turn. */
export type Role = 'demand' | 'capacity' | 'forecast' | 'trouble';

interface Titled {
  title: string;
  /** What the values measure. It labels their axis. */
  unit: string;
}

/** A dashed rule at a value that matters: a capacity, a target or a limit. */
export interface Limit {
  name: string;
  value: number;
}

export interface Line {
  name: string;
  role?: Role;
  /** Value n holds from `n * stepMs` after the chart's start. Null leaves a gap. */
  stepMs: number;
  values: (number | null)[];
  /** With this, the line is a band from here up to `values`. */
  from?: (number | null)[];
  filled?: boolean;
  dashed?: boolean;
}

/** Something that happened at one instant, such as a scaling action. */
export interface ChartEvent {
  ms: number;
  value: number;
  direction: 'up' | 'down' | 'level';
  label: string;
  /** Why it happened, and the figures behind that. */
  reason: string;
  facts: [label: string, value: string][];
}

export interface TimeChart extends Titled {
  kind: 'time';
  startMs?: number;
  endMs: number;
  /** The date of time 0, in ms since 1970. With it, the axis shows dates in UTC. */
  originMs?: number;
  lines: Line[];
  /** Stretches to mark as trouble. */
  marks?: { name: string; spans: [fromMs: number, toMs: number][] };
  limits?: Limit[];
  events?: ChartEvent[];
}

export interface BarChart extends Titled {
  kind: 'bars';
  /** What the categories are, where their names do not say. */
  xUnit?: string;
  categories: string[];
  series: { name: string; values: (number | null)[]; intervals?: ([low: number, high: number] | null)[] }[];
  stacked?: boolean;
}

export interface PointChart extends Titled {
  kind: 'points';
  xUnit: string;
  series: { name: string; joined?: boolean; points: { x: number; y: number; label?: string }[] }[];
  /** Names the line y = x, and draws it. */
  diagonal?: string;
  xLimits?: Limit[];
  limits?: Limit[];
}

export interface Histogram extends Titled {
  kind: 'histogram';
  xUnit: string;
  /** One more than there are bins. Bins are drawn equally wide, so the edges may grow geometrically. */
  edges: (number | string)[];
  series: { name: string; values: number[] }[];
}

export interface BoxChart extends Titled {
  kind: 'boxes';
  boxes: {
    name: string;
    values: [low: number, lowerQuartile: number, median: number, upperQuartile: number, high: number];
  }[];
}

export interface HeatMap extends Titled {
  kind: 'heat';
  xUnit: string;
  columns: string[];
  rows: string[];
  /** By row, then column. */
  values: (number | null)[][];
}

export interface GanttBar {
  row: number;
  fromMs: number;
  toMs: number;
  /** A position in the chart's `groups`. */
  group: number;
  label: string;
  /** From 0 to 1: how strongly the bar is inked. */
  weight?: number;
}

/** Bars that overlap in one row are drawn one above another. `unit` says what the rows are. */
export interface GanttChart extends Titled {
  kind: 'gantt';
  startMs?: number;
  endMs: number;
  originMs?: number;
  rows: string[];
  groups: string[];
  bars: GanttBar[];
}

/** A directed graph, laid out from left to right. It reads well up to about 150 nodes. */
export interface GraphChart extends Titled {
  kind: 'graph';
  nodes: { name: string; group?: string }[];
  /** Positions in `nodes`. */
  edges: [parent: number, child: number][];
}
