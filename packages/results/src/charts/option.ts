import type { EChartsOption, SeriesOption } from 'echarts';
import { formatNumber } from '../format.ts';
import { barOption, boxOption, heatOption, histogramOption, liesFlat, namesItsParts } from './category-option.ts';
import type { Chart } from './chart.ts';
import { graphOption } from './graph-option.ts';
import { pointOption } from './point-option.ts';
import { type Scheme, THEMES, type Theme } from './theme.ts';
import { ganttOption, timeOption } from './time-option.ts';

const OPTIONS: { [Kind in Chart['kind']]: (chart: Extract<Chart, { kind: Kind }>, theme: Theme) => EChartsOption } = {
  time: timeOption,
  gantt: ganttOption,
  bars: barOption,
  histogram: histogramOption,
  boxes: boxOption,
  heat: heatOption,
  points: pointOption,
  graph: graphOption,
};

export function chartOption(chart: Chart, scheme: Scheme): EChartsOption {
  const theme = THEMES[scheme];
  const own = OPTIONS[chart.kind](chart as never, theme);
  const names = [...new Set((own.series as SeriesOption[]).flatMap(({ name }) => name ?? []))];
  const markers = (own.series as SeriesOption[]).filter(({ type }) => type === 'scatter').map(({ name }) => name);
  const hasLegend = (own.legend as { show?: boolean } | undefined)?.show ?? names.length > 1;
  const fontFamily = 'Inter, system-ui, sans-serif';
  const textStyle = { color: theme.faint };
  return {
    color: theme.palette,
    animation: false,
    textStyle: { fontFamily },
    aria: { enabled: true, label: { description: `${chart.title}, in ${chart.unit}` } },
    ...own,
    grid: { left: 24, right: 16, top: hasLegend || own.visualMap ? 36 : 14, bottom: 46, ...own.grid },
    legend: {
      show: hasLegend,
      // Markers keep their shape in the legend, so that colour is not all that tells them apart.
      data: names.map((name) => ({
        name,
        icon: chart.kind === 'points' || markers.includes(name) ? undefined : 'roundRect',
      })),
      type: 'scroll',
      top: 2,
      left: 0,

      itemWidth: 11,
      itemHeight: 11,
      itemGap: 16,
      textStyle,
      pageTextStyle: textStyle,
      pageIconColor: theme.faint,
      pageIconInactiveColor: theme.rule,
      pageIconSize: 10,
      ...own.legend,
    },
    // Rich text is drawn, not parsed as HTML, so names from users' files stay text.
    tooltip: {
      renderMode: 'richText',
      confine: true,
      backgroundColor: theme.paper,
      borderColor: theme.rule,
      textStyle: { color: theme.ink, fontSize: 12, lineHeight: 18, fontFamily },
      valueFormatter: (value) => formatNumber(value as number),
      ...own.tooltip,
    },
  } as EChartsOption;
}

/** The room that a chart reads best in. One that is not wide can share a row with another. */
export function chartSize(chart: Chart): { heightPx: number; isWide: boolean } {
  const forRows = (rows: number, rowPx: number) => Math.min(720, Math.max(200, 90 + rows * rowPx));
  switch (chart.kind) {
    case 'time':
      return {
        heightPx: chart.lines.some(({ from }) => from) ? 340 : chart.lines.length > 1 ? 250 : 180,
        isWide: true,
      };
    case 'gantt':
      return {
        heightPx: forRows(chart.rows.length, Math.min(90, Math.max(14, 380 / chart.rows.length))),
        isWide: true,
      };
    case 'graph':
      return { heightPx: 480, isWide: true };
    case 'heat':
      return { heightPx: forRows(chart.rows.length, 22), isWide: chart.columns.length > 8 };
    case 'bars': {
      const rowPx = chart.stacked ? 36 : 10 + 12 * chart.series.length;
      return {
        heightPx: liesFlat(chart) ? forRows(chart.categories.length, rowPx) : 260,
        isWide: namesItsParts(chart),
      };
    }
    default:
      return { heightPx: chart.kind === 'points' ? 300 : 260, isWide: false };
  }
}
