import type { EChartsOption } from 'echarts';
import { formatNumber } from '../format.ts';
import type { PointChart } from './chart.ts';
import { colourOf, limitSeries, NARROW_PX, type Theme, valueAxis } from './theme.ts';

const MOST_LABELLED = 8;

/** Series differ in shape as well as in colour. */
const SYMBOLS = ['circle', 'diamond', 'rect', 'triangle'];

export function pointOption(chart: PointChart, theme: Theme, widthPx: number): EChartsOption {
  const { unit, xUnit, diagonal, limits = [], xLimits = [] } = chart;
  const xs = chart.series.flatMap(({ points }) => points.map(({ x }) => x));
  const middle = (xs.reduce((a, b) => Math.min(a, b), Infinity) + xs.reduce((a, b) => Math.max(a, b), -Infinity)) / 2;
  const series: object[] = chart.series.map(({ name, joined, points }, index) => {
    const isCrowd = points.length > 40 && !joined;
    return {
      type: joined ? 'line' : 'scatter',
      name,
      color: colourOf(theme, index),
      symbol: SYMBOLS[index % SYMBOLS.length],
      symbolSize: isCrowd ? 5 : joined ? 6 : 12,
      itemStyle: { opacity: isCrowd ? 0.45 : 1 },
      z: isCrowd ? 2 : joined ? 3 : 4,
      progressive: 0,
      label: {
        show: points.length === 1 || xs.length <= MOST_LABELLED,
        color: theme.faint,
        fontSize: 11,
        textBorderColor: theme.paper,
        textBorderWidth: 3,
        width: widthPx / 2 - 24,
        overflow: 'break',
        formatter: ({ name: own }: { name: string }) => (points.length === 1 ? name : own),
      },
      labelLayout: { hideOverlap: true },
      // Each label lies on the side that has more room.
      data: points.map(({ x, y, label }) => ({
        name: label,
        value: [x, y],
        label: { position: x > middle ? 'left' : 'right' },
      })),
    };
  });
  if (diagonal) {
    const end = chart.series.flatMap(({ points }) => points).reduce((most, { x, y }) => Math.max(most, x, y), 0);
    const data = [0, end].map((at) => [at, at]);
    const lineStyle = { type: 'dashed', width: 1.2 };
    series.push({ type: 'line', name: diagonal, color: theme.faint, symbol: 'none', silent: true, lineStyle, data });
  }
  const formatter = ({ seriesName, name, value }: { seriesName: string; name: string; value: number[] }) =>
    [name || seriesName, `${xUnit}: ${formatNumber(value[0])}`, `${unit}: ${formatNumber(value[1])}`].join('\n');
  return {
    series: [...series, ...limitSeries(theme, limits, 'yAxis'), ...limitSeries(theme, xLimits, 'xAxis')],
    tooltip: { formatter },
    xAxis: {
      ...valueAxis(theme, xUnit),
      splitNumber: widthPx < NARROW_PX ? 3 : 4,
      scale: true,
      boundaryGap: diagonal ? undefined : [0, '15%'],
    },
    yAxis: { ...valueAxis(theme, unit), scale: true, boundaryGap: diagonal ? undefined : [0, '8%'] },
  } as unknown as EChartsOption;
}
