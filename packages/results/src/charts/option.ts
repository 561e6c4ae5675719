import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '@cloudtick/kernel';
import type { EChartsOption, LineSeriesOption, SeriesOption } from 'echarts';
import { formatNumber } from '../format.ts';
import type { BarChart, Chart, Line, PointChart, Role, TimeChart } from './chart.ts';

/** Okabe and Ito's palette, which colour-blind readers can tell apart. */
const PALETTE = ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00', '#8c8c8c', '#b8a800'];
const ROLE_COLOURS: Record<Role, string> = {
  demand: '#0072b2',
  capacity: '#009e73',
  forecast: '#e69f00',
  trouble: '#d55e00',
};
const INKS = { light: { text: '#3d4551', rule: '#e4e7ec' }, dark: { text: '#c3c9d4', rule: '#2e343f' } };
const TIME_UNITS = [
  ['days', DAY_MS],
  ['hours', HOUR_MS],
  ['minutes', MINUTE_MS],
  ['seconds', SECOND_MS],
] as const;

export type Scheme = keyof typeof INKS;

export function chartOption(chart: Chart, scheme: Scheme): EChartsOption {
  const ink = INKS[scheme];
  const axis = {
    axisLabel: { color: ink.text, hideOverlap: true },
    nameTextStyle: { color: ink.text },
    splitLine: { lineStyle: { color: ink.rule } },
    nameLocation: 'middle' as const,
  };
  const own =
    chart.kind === 'time' ? timeOption(chart) : chart.kind === 'bars' ? barOption(chart, ink.text) : pointOption(chart);
  return {
    color: PALETTE,
    animation: false,
    aria: { enabled: true, label: { description: `${chart.title}, in ${chart.unit}` } },
    grid: { left: 64, right: 20, top: 36, bottom: 48 },
    legend: { top: 0, type: 'scroll', textStyle: { color: ink.text } },
    ...own,
    // Rich text is drawn, not parsed as HTML, so names from users' files stay text.
    tooltip: {
      renderMode: 'richText',
      confine: true,
      valueFormatter: (value) => formatNumber(value as number),
      ...own.tooltip,
    },
    xAxis: { ...axis, nameGap: 28, ...own.xAxis },
    yAxis: { ...axis, name: chart.unit, nameGap: 50, ...own.yAxis },
  } as EChartsOption;
}

function timeOption({ lines, marks, startMs = 0, endMs }: TimeChart): EChartsOption {
  const [unit, unitMs] = TIME_UNITS.find(([, ms]) => endMs - startMs >= 3 * ms) ?? TIME_UNITS[3];
  const series = lines.flatMap((line, index) =>
    lineSeries(line, index, (ms) => Math.min(startMs + ms, endMs) / unitMs),
  );
  if (marks?.spans.length) {
    const colour = ROLE_COLOURS.trouble;
    const data = marks.spans.map(([fromMs, toMs]) => [{ xAxis: fromMs / unitMs }, { xAxis: toMs / unitMs }]);
    const markArea = { silent: true, itemStyle: { color: colour, opacity: 0.18 }, data };
    series.push({ type: 'line', name: marks.name, color: colour, data: [], markArea } as LineSeriesOption);
  }
  return {
    series,
    tooltip: { trigger: 'axis' },
    dataZoom: [{ type: 'inside', filterMode: 'none', zoomOnMouseWheel: 'shift' }],
    xAxis: {
      type: 'value',
      name: `time (${unit})`,
      min: startMs / unitMs,
      max: endMs / unitMs,
      axisLine: { onZero: false },
      splitLine: { show: false },
      axisLabel: { showMaxLabel: false },
    },
  };
}

function lineSeries(
  { name, role, stepMs, values, from, filled }: Line,
  index: number,
  x: (ms: number) => number,
): LineSeriesOption[] {
  const color = role ? ROLE_COLOURS[role] : PALETTE[index % PALETTE.length];
  const points = (heights: (number | null)[]) =>
    [...heights, heights.at(-1) ?? null].map((y, at) => [x(at * stepMs), y]);
  const look = { type: 'line', name, color, step: 'end', symbol: 'none' } as const;
  if (!from)
    return [
      { ...look, lineStyle: { width: 1.25 }, areaStyle: filled ? { opacity: 0.25 } : undefined, data: points(values) },
    ];
  // A band is the area under its top, down to a second outline that runs back along its bottom.
  const outline = [...points(values), ...points(from).reverse()].filter(([, y]) => y !== null);
  return [
    {
      ...look,
      step: false,
      lineStyle: { width: 0 },
      areaStyle: { opacity: 0.25 },
      tooltip: { show: false },
      data: outline,
    },
  ];
}

function barOption({ categories, series, stacked }: BarChart, inkColour: string): EChartsOption {
  const bars = series.map(({ name, values, intervals = [] }): SeriesOption => {
    const whiskers = intervals.flatMap((interval, at) => (interval ? [interval.map((y) => ({ coord: [at, y] }))] : []));
    const markLine = {
      silent: true,
      symbol: 'none',
      lineStyle: { color: inkColour, type: 'solid', width: 2 },
      data: whiskers,
    };
    return {
      type: 'bar',
      name,
      stack: stacked ? 'all' : undefined,
      barMaxWidth: 56,
      data: values,
      markLine,
    } as SeriesOption;
  });
  const top = Math.max(
    ...series.flatMap(({ intervals = [] }) => intervals.map((interval) => interval?.[1] ?? -Infinity)),
  );
  return {
    series: [
      ...bars,
      ...(top > -Infinity
        ? [{ type: 'scatter' as const, symbolSize: 0, tooltip: { show: false }, data: [[0, top]] }]
        : []),
    ],
    legend: { show: series.length > 1, top: 0, type: 'scroll', textStyle: { color: inkColour } },
    tooltip: { trigger: 'axis' },
    xAxis: { type: 'category', data: categories },
  };
}

function pointOption({ series, xUnit }: PointChart): EChartsOption {
  return {
    series: series.map(({ name, joined, points }) => ({
      type: joined ? 'line' : 'scatter',
      name,
      symbolSize: joined ? 6 : 9,
      data: points.map(({ x, y, label }) => ({ name: label, value: [x, y] })),
    })) as SeriesOption[],
    xAxis: { type: 'value', name: xUnit, scale: true },
    yAxis: { scale: true },
  };
}
