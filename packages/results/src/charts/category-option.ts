import { SECOND_MS } from '@cloudtick/kernel';
import type { CustomSeriesRenderItem, EChartsOption } from 'echarts';
import { formatNumber } from '../format.ts';
import type { BarChart, BoxChart, HeatMap, Histogram } from './chart.ts';
import { categoryAxis, colourOf, NARROW_PX, THEMES, type Theme, tickLabel, valueAxis } from './theme.ts';
import { timeUnitFor } from './time-option.ts';

/** How much of a category's width its bars take together. */
const BARS_SHARE = 0.66;
const EDGE_LABEL_PX = 36;

/** Names are read across, so bars with words for names lie on their side. */
export function liesFlat({ categories }: BarChart): boolean {
  return categories.some((name) => name.length > 6);
}

/** Past the palette's end colours repeat, so each part of a stack bears its name instead of having a legend. */
export function namesItsParts({ stacked = false, series }: BarChart): boolean {
  return stacked && series.length > THEMES.light.palette.length;
}

/** The same stacks the other way round: a bar for each part, made up of the categories. */
export function transposed(chart: BarChart): BarChart {
  const { categories, series } = chart;
  return {
    ...chart,
    categories: series.map(({ name }) => name),
    series: categories.map((name, at) => ({ name, values: series.map(({ values }) => values[at]) })),
  };
}

export function barOption(chart: BarChart, theme: Theme, widthPx: number): EChartsOption {
  const { categories, series, stacked, unit, xUnit } = inReadableUnit(chart);
  const isFlat = liesFlat(chart);
  const isCrowded = namesItsParts(chart);
  const valueLabel = {
    show: true,
    position: isFlat ? 'right' : 'top',
    color: theme.faint,
    fontSize: 11,
    textBorderColor: theme.paper,
    textBorderWidth: 3,
    formatter: ({ value }: { value: number }) => formatNumber(value),
  };
  const nameLabel = {
    show: true,
    color: theme.ink,
    fontSize: 11,
    overflow: 'truncate',
    formatter: ({ value, seriesName }: { value: number; seriesName: string }) => (value > 0 ? seriesName : ''),
  };
  const bars = series.map(({ name, values, intervals }, index) => ({
    label: isCrowded
      ? nameLabel
      : series.length === 1 && categories.length <= 16 && !intervals?.some(Boolean)
        ? valueLabel
        : undefined,
    labelLayout: isCrowded ? fitting : undefined,
    type: 'bar',
    name,
    // Paler under names and whiskers.
    color: colourOf(theme, index) + (isCrowded || intervals?.some(Boolean) ? '88' : ''),
    barMaxWidth: series.length > 1 && !stacked ? undefined : isFlat ? 28 : 64,
    stack: stacked ? 'all' : undefined,
    barGap: 0,
    barCategoryGap: `${100 * (1 - BARS_SHARE)}%`,
    itemStyle: {
      borderRadius: stacked ? 0 : isFlat ? [0, 3, 3, 0] : [3, 3, 0, 0],
      borderColor: theme.paper,
      borderWidth: stacked ? 1 : 0,
    },
    data: values,
  }));
  const whiskers = series.flatMap(({ intervals }, index) =>
    intervals ? whiskerSeries(intervals, stacked ? 0 : (index + 0.5) / series.length - 0.5, isFlat, theme) : [],
  );
  const axis = categoryAxis(theme, categories, xUnit);
  const wrapped = { ...axis.axisLabel, width: Math.min(260, 0.44 * widthPx), overflow: 'break' };
  const names = { ...axis, inverse: isFlat, axisLabel: isFlat ? wrapped : axis.axisLabel };
  const values = { ...valueAxis(theme, unit), splitNumber: isFlat && widthPx < NARROW_PX ? 2 : 4 };
  return {
    series: [...bars, ...whiskers],
    legend: isCrowded ? { show: false } : undefined,
    grid: isFlat ? { right: 44 } : undefined,
    tooltip: isCrowded ? {} : { trigger: 'axis', axisPointer: { type: 'shadow' } },
    xAxis: isFlat ? values : names,
    yAxis: isFlat ? names : values,
  } as EChartsOption;
}

/** Cuts a label to the width of its bar. */
function fitting({ rect }: { rect: { width: number } }) {
  return { width: rect.width - 4 };
}

/** Thousands of seconds are easier to read as minutes, hours or days. */
function inReadableUnit(chart: BarChart): BarChart {
  if (chart.unit !== 'seconds') return chart;
  const [unit, unitMs] = timeUnitFor(SECOND_MS * Math.max(...chart.series.flatMap(({ values }) => values.map(Number))));
  const scaled = (seconds: number) => (seconds * SECOND_MS) / unitMs;
  const series = chart.series.map(({ name, values, intervals }) => ({
    name,
    values: values.map((value) => value && scaled(value)),
    intervals: intervals?.map((interval): typeof interval => interval && [scaled(interval[0]), scaled(interval[1])]),
  }));
  return { ...chart, unit, series };
}

/** `offset` is how far the bar stands from the middle of its group, as a share of the group's width. */
function whiskerSeries(intervals: ([number, number] | null)[], offset: number, isFlat: boolean, { ink }: Theme) {
  const turned = (across: number, along: number) => (isFlat ? [along, across] : [across, along]);
  const side = Number(isFlat);
  const renderItem: CustomSeriesRenderItem = (_, api) => {
    const [low, high] = [1, 2].map((end) => api.coord(turned(Number(api.value(0)), Number(api.value(end)))));
    const categorySize = api.size?.([1, 1]) as number[];
    const middle = low[side] + offset * BARS_SHARE * categorySize[side];
    const capped = (end: number[]) => [0, -4, 4, 0].map((shift) => turned(middle + shift, end[1 - side]));
    const points = [...capped(low), ...capped(high)];
    return { type: 'polyline', shape: { points }, style: { stroke: ink, lineWidth: 1.3, fill: 'none' } };
  };
  return {
    type: 'custom',
    z: 5,
    silent: true,
    tooltip: { show: false },
    renderItem,
    encode: isFlat ? { y: 0, x: [1, 2] } : { x: 0, y: [1, 2] },
    data: intervals.flatMap((interval, at) => (interval ? [[at, ...interval]] : [])),
  };
}

export function histogramOption(
  { edges, series, unit, xUnit }: Histogram,
  theme: Theme,
  widthPx: number,
): EChartsOption {
  const names = edges.map((edge) => (typeof edge === 'number' ? tickLabel(edge) : edge));
  const bins = names.slice(1).map((to, at) => `${names[at]} to ${to}`);
  const axis = valueAxis(theme, xUnit);
  // The bars stand on an unseen axis of bins, and the axis that is seen labels the edges between them.
  const edgeAxis = {
    ...axis,
    position: 'bottom' as const,
    min: 0,
    max: bins.length,
    interval: Math.ceil((bins.length * EDGE_LABEL_PX) / (widthPx - 80)),
    splitLine: { show: false },
    axisLabel: { ...axis.axisLabel, formatter: (at: number) => names[at] },
  };
  return {
    series: series.map(({ name, values }) => ({ type: 'bar', name, barGap: 0, barCategoryGap: '8%', data: values })),
    tooltip: { trigger: 'axis', axisPointer: { type: 'shadow', axis: 'x' } },
    xAxis: [{ type: 'category', data: bins, show: false }, edgeAxis],
    yAxis: valueAxis(theme, unit),
  };
}

export function boxOption({ boxes, unit }: BoxChart, theme: Theme): EChartsOption {
  const data = boxes.map(({ values }, index) => {
    const borderColor = colourOf(theme, index);
    return { value: values, itemStyle: { borderColor, borderWidth: 1.5, color: `${borderColor}33` } };
  });
  const parts = ['Low', 'Lower quartile', 'Median', 'Upper quartile', 'High'];
  const formatter = ({ dataIndex }: { dataIndex: number }) => {
    const { name, values } = boxes[dataIndex];
    return [name, ...values.map((value, at) => `${parts[at]}: ${formatNumber(value)}`).reverse()].join('\n');
  };
  return {
    series: [{ type: 'boxplot', data }],
    tooltip: { formatter },
    xAxis: categoryAxis(
      theme,
      boxes.map(({ name }) => name),
    ),
    yAxis: valueAxis(theme, unit),
  } as EChartsOption;
}

export function heatOption({ columns, rows, values, unit, xUnit }: HeatMap, theme: Theme): EChartsOption {
  const cells = values.flatMap((row, y) => row.flatMap((value, x) => (value === null ? [] : [[x, y, value]])));
  const min = cells.reduce((least, cell) => Math.min(least, cell[2]), 0);
  const max = cells.reduce((most, cell) => Math.max(most, cell[2]), 0);
  const inked = (value: number[]) => ({
    value,
    label: { color: value[2] - min > 0.68 * (max - min) ? theme.paper : theme.ink },
  });
  return {
    series: [
      {
        type: 'heatmap',
        data: cells.map(inked),
        label: { show: columns.length <= 8, fontSize: 11, formatter: ({ value }: Cell) => tickLabel(value[2]) },
        itemStyle: { borderColor: theme.paper, borderWidth: 2, borderRadius: 4 },
      },
    ],
    visualMap: {
      min,
      max,
      orient: 'horizontal',
      right: 8,
      top: 0,
      itemWidth: 8,
      itemHeight: 90,
      text: [`${tickLabel(max)} ${unit}`, tickLabel(min)],
      textStyle: { color: theme.faint },
      inRange: { color: theme.ramp },
    },
    tooltip: {
      formatter: ({ value: [x, y, amount] }: Cell) => `${rows[y]}, ${columns[x]}: ${formatNumber(amount)} ${unit}`,
    },
    xAxis: categoryAxis(theme, columns, xUnit),
    yAxis: { ...categoryAxis(theme, rows), inverse: true },
  } as unknown as EChartsOption;
}

interface Cell {
  value: number[];
}
