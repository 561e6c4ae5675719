import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '@cloudtick/kernel';
import type { CustomSeriesRenderItem, EChartsOption, LineSeriesOption, SeriesOption } from 'echarts';
import { formatNumber } from '../format.ts';
import type { ChartEvent, GanttBar, GanttChart, Line, TimeChart } from './chart.ts';
import { categoryAxis, colourOf, limitSeries, NARROW_PX, type Theme, valueAxis } from './theme.ts';

const TIME_UNITS = [
  ['days', DAY_MS],
  ['hours', HOUR_MS],
  ['minutes', MINUTE_MS],
  ['seconds', SECOND_MS],
] as const;
/** The same for every chart over time, so that those on one page line up. */
const GRID = { left: 64, right: 16, outerBoundsMode: 'none' } as const;
const EVENT_LOOKS = {
  up: { name: 'Scaled up', symbol: 'triangle', colour: 1 },
  down: { name: 'Scaled down', symbol: 'path://M0 0H10L5 10Z', colour: 3 },
  level: { name: 'Held', symbol: 'circle', colour: 6 },
};

/** A time from the start of a run, as in "2d 03:15:00"; or, given the date of that start, as a date. */
export function formatClock(ms: number, originMs?: number): string {
  if (originMs !== undefined) return `${new Date(originMs + ms).toISOString().slice(0, 19).replace('T', ' ')} UTC`;
  const clock = new Date(ms % DAY_MS).toISOString().slice(11, 19);
  return ms >= DAY_MS ? `${Math.floor(ms / DAY_MS)}d ${clock}` : clock;
}

/** The largest unit of which a span has several. */
export function timeUnitFor(spanMs: number) {
  return TIME_UNITS.find(([, ms]) => spanMs >= 3 * ms) ?? TIME_UNITS[3];
}

/** The time axis, and the way between times and positions on it. */
function timeScale(
  { startMs = 0, endMs, originMs }: Pick<TimeChart, 'startMs' | 'endMs' | 'originMs'>,
  theme: Theme,
  widthPx: number,
) {
  const [unit, unitMs] = timeUnitFor(endMs - startMs);
  const isDated = originMs !== undefined;
  const x = (ms: number) => (isDated ? originMs + ms : ms / unitMs);
  const base = valueAxis(theme, `time (${isDated ? 'UTC' : unit})`);
  const axisLabel = isDated
    ? { formatter: { year: '{d} {MMM} {yyyy}', month: '{d} {MMM}', day: '{d} {MMM}' } }
    : { formatter: (value: number) => String(Number(value.toFixed(6))) };
  const xAxis = {
    ...base,
    type: isDated ? 'time' : 'value',
    min: x(startMs),
    max: x(endMs),
    splitNumber: widthPx < NARROW_PX ? 4 : 6,
    axisLine: { ...base.axisLine, show: true },
    splitLine: { show: false },
    axisLabel: { ...base.axisLabel, ...axisLabel, showMaxLabel: false },
  };
  const dataZoom = [
    {
      type: 'inside',
      filterMode: 'none',
      zoomOnMouseWheel: 'ctrl',
      moveOnMouseWheel: false,
      preventDefaultMouseMove: false,
    },
  ];
  return { x, frame: { xAxis, dataZoom, grid: GRID, useUTC: true } };
}

export function timeOption(chart: TimeChart, theme: Theme, widthPx: number): EChartsOption {
  const { lines, marks, limits = [], events = [], startMs = 0, endMs } = chart;
  const { x, frame } = timeScale(chart, theme, widthPx);
  // Rivals keep the colours that they have in other charts, and the demand that they all face turns grey.
  const rivals = lines.filter(({ role }) => !role);
  const colours = lines.map((line) =>
    line.role === 'demand' && rivals.length > 0 ? theme.faint : colourOf(theme, line.role ?? rivals.indexOf(line)),
  );
  const series: unknown[] = lines.flatMap((line, index) =>
    lineSeries(line, index, colours[index], (ms) => x(Math.min(startMs + ms, endMs))),
  );
  if (marks?.spans.length) {
    const color = colourOf(theme, 'trouble');
    const data = marks.spans.map(([fromMs, toMs]) => [{ xAxis: x(fromMs) }, { xAxis: x(toMs) }]);
    // The border keeps a short stretch in sight when it is narrower than a pixel.
    const markArea = { silent: true, itemStyle: { color, opacity: 0.22, borderColor: color, borderWidth: 0.8 }, data };
    series.push({ type: 'line', name: marks.name, color, data: [], markArea });
  }
  series.push(...eventSeries(events, theme, x), ...limitSeries(theme, limits, 'yAxis'));
  const readings = (at: number) => {
    const ms = startMs + ((at - x(startMs)) / (x(endMs) - x(startMs))) * (endMs - startMs);
    const found = lines.flatMap(({ name, stepMs, values, from }) => {
      // A line may end before the chart does.
      const bucket = Math.min(Math.ceil((endMs - startMs) / stepMs) - 1, Math.floor((ms - startMs) / stepMs + 1e-6));
      if ((values[bucket] ?? null) === null) return [];
      return `${name}: ${from ? `${formatNumber(from[bucket])} to ` : ''}${formatNumber(values[bucket])}`;
    });
    return [formatClock(Math.round(ms), chart.originMs), ...found].join('\n');
  };
  return {
    ...frame,
    series,
    tooltip: {
      trigger: 'axis',
      axisPointer: { lineStyle: { color: theme.faint } },
      formatter: ([{ axisValue }]: { axisValue: number }[]) => readings(axisValue),
    },
    yAxis: { ...valueAxis(theme, chart.unit), nameGap: 48, splitNumber: 3 },
  } as unknown as EChartsOption;
}

function lineSeries(line: Line, index: number, color: string, x: (ms: number) => number): LineSeriesOption[] {
  const { name, stepMs, values, from, filled, dashed } = line;
  const points = (heights: (number | null)[]) =>
    [...heights, heights.at(-1) ?? null].map((y, at) => [x(at * stepMs), y]);
  const look = { type: 'line', name, color, step: 'end', symbol: 'none', emphasis: { disabled: true } } as const;
  if (!from) {
    const lineStyle = { width: 1.4, type: dashed ? 'dashed' : 'solid', join: 'round' } as const;
    return [{ ...look, lineStyle, areaStyle: filled ? { opacity: 0.16 } : undefined, data: points(values) }];
  }
  // A band is its height stacked on an unseen line along its bottom.
  const band = {
    ...look,
    stack: `band ${index}`,
    stackStrategy: 'all',
    lineStyle: { width: 0 },
    itemStyle: { opacity: 0.35 },
    z: 1,
  } as const;
  const heights = values.map((top, at) => (top === null || from[at] === null ? null : top - from[at]));
  return [
    { ...band, data: points(from) },
    { ...band, areaStyle: { opacity: 0.25 }, data: points(heights) },
  ];
}

function eventSeries(events: ChartEvent[], theme: Theme, x: (ms: number) => number): SeriesOption[] {
  return Object.entries(EVENT_LOOKS).flatMap(([direction, { colour, ...look }]) => {
    const data = events
      .filter((event) => event.direction === direction)
      .map((event) => ({ name: String(event.ms), value: [x(event.ms), event.value], event }));
    if (data.length === 0) return [];
    const symbolSize = direction === 'level' ? 7 : 11;
    const emphasis = { scale: 1.9, itemStyle: { borderColor: theme.ink, borderWidth: 1.5 } };
    return {
      ...look,
      type: 'scatter',
      color: colourOf(theme, colour),
      itemStyle: { opacity: 1, borderColor: theme.paper, borderWidth: 0.6 },
      symbolSize,
      z: 5,
      emphasis,
      data,
    };
  });
}

export function ganttOption(chart: GanttChart, theme: Theme, widthPx: number): EChartsOption {
  const { x, frame } = timeScale(chart, theme, widthPx);
  const { laneOf, lanesIn } = packLanes(chart.bars);
  const series = chart.groups.flatMap((name, group) => {
    const bars = chart.bars.filter((bar) => bar.group === group);
    const fill = colourOf(theme, group);
    const renderItem: CustomSeriesRenderItem = ({ dataIndex }, api) => {
      const bar = bars[dataIndex];
      const [left, middle] = api.coord([x(bar.fromMs), bar.row]);
      const rowSize = api.size?.([0, 1]) as number[];
      const rowHeight = 0.86 * rowSize[1];
      const height = rowHeight / lanesIn[bar.row].length;
      const shape = {
        x: left,
        y: middle - rowHeight / 2 + height * (laneOf.get(bar) as number),
        width: Math.max(0.7, api.coord([x(bar.toMs), bar.row])[0] - left - (bar.weight ? 0 : 0.7)),
        height: height > 3 ? height - 0.7 : height,
      };
      return { type: 'rect', shape, style: { fill, opacity: 0.12 + 0.88 * (bar.weight ?? 0.9) } };
    };
    const data = bars.map(({ label, fromMs, toMs, row }) => ({ name: label, value: [x(fromMs), x(toMs), row] }));
    const encode = { x: [0, 1], y: 2 };
    return bars.length > 0
      ? { type: 'custom', name, color: fill, clip: true, progressive: 0, renderItem, encode, data }
      : [];
  });
  const yAxis = categoryAxis(theme, chart.rows);
  return {
    ...frame,
    series,
    tooltip: { formatter: ({ name }: { name: string }) => name },
    yAxis: {
      ...yAxis,
      inverse: true,
      splitLine: { show: chart.rows.length <= 12, lineStyle: { color: theme.rule } },
      axisLabel: { ...yAxis.axisLabel, width: GRID.left - 4, margin: 4, fontSize: 11 },
    },
  } as unknown as EChartsOption;
}

/** Gives each bar the first lane of its row that is free when it starts. */
function packLanes(bars: GanttBar[]) {
  const laneOf = new Map<GanttBar, number>();
  const lanesIn: number[][] = [];
  for (const bar of bars.toSorted((a, b) => a.fromMs - b.fromMs)) {
    lanesIn[bar.row] ??= [];
    const endsMs = lanesIn[bar.row];
    const free = endsMs.findIndex((endMs) => endMs <= bar.fromMs);
    const lane = free < 0 ? endsMs.length : free;
    endsMs[lane] = bar.toMs;
    laneOf.set(bar, lane);
  }
  return { laneOf, lanesIn };
}
