import type { EChartsOption, SeriesOption } from 'echarts';
import { formatNumber } from '../format.ts';
import {
  barOption,
  boxOption,
  heatOption,
  histogramOption,
  liesFlat,
  namesItsParts,
  transposed,
} from './category-option.ts';
import type { Chart } from './chart.ts';
import { graphOption } from './graph-option.ts';
import { legendOf } from './legend.ts';
import { pointOption } from './point-option.ts';
import { FONT_FAMILY, NARROW_PX, type Scheme, THEMES, type Theme } from './theme.ts';
import { ganttOption, timeOption } from './time-option.ts';

/** About as many as fit a line of a bar's name in a narrow chart. */
const NAME_LINE_CHARACTERS = 20;

const OPTIONS: {
  [Kind in Chart['kind']]: (chart: Extract<Chart, { kind: Kind }>, theme: Theme, widthPx: number) => EChartsOption;
} = {
  time: timeOption,
  gantt: ganttOption,
  bars: barOption,
  histogram: histogramOption,
  boxes: boxOption,
  heat: heatOption,
  points: pointOption,
  graph: graphOption,
};

/** How a chart looks at a width, and the height that it then needs. */
export function chartLayout(
  given: Chart,
  scheme: Scheme,
  widthPx: number,
): { option: EChartsOption; heightPx: number } {
  const chart = given.kind === 'bars' && namesItsParts(given) && widthPx < NARROW_PX ? transposed(given) : given;
  const theme = THEMES[scheme];
  const own = OPTIONS[chart.kind](chart as never, theme, widthPx);
  const series = own.series as SeriesOption[];
  const wanted = own.legend as { show?: boolean; data?: string[] } | undefined;
  const names = wanted?.data ?? [...new Set(series.flatMap(({ name }) => name ?? []).map(String))];
  const hasLegend = wanted?.show ?? names.length > 1;
  // Markers keep their shape in the legend, so that colour is not all that tells them apart.
  const hasShape = (name: string) =>
    ['points', 'graph'].includes(chart.kind) || series.some((each) => each.type === 'scatter' && each.name === name);
  const items = names.map((name) => ({ name, icon: hasShape(name) ? undefined : 'roundRect' }));
  const { legend, extraPx } = legendOf(hasLegend ? items : [], theme, widthPx);
  const option = {
    color: theme.palette,
    animation: false,
    textStyle: { fontFamily: FONT_FAMILY },
    aria: { enabled: true, label: { description: `${chart.title}, in ${chart.unit}` } },
    ...own,
    grid: { left: 24, right: 16, top: hasLegend || own.visualMap ? 36 + extraPx : 14, bottom: 46, ...own.grid },
    legend: { show: hasLegend, ...legend },
    // Rich text is drawn, not parsed as HTML, so names from users' files stay text.
    tooltip: {
      renderMode: 'richText',
      confine: true,
      backgroundColor: theme.paper,
      borderColor: theme.rule,
      textStyle: { color: theme.ink, fontSize: 12, lineHeight: 18, fontFamily: FONT_FAMILY },
      valueFormatter: (value) => formatNumber(value as number),
      ...own.tooltip,
    },
  } as EChartsOption;
  return { option, heightPx: chartSize(chart).heightPx + extraPx };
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
      const linesOfName = Math.ceil(Math.max(...chart.categories.map(({ length }) => length)) / NAME_LINE_CHARACTERS);
      const rowPx = Math.max(
        8 + 13 * linesOfName,
        namesItsParts(chart) ? 36 : 10 + 12 * (chart.stacked ? 1 : chart.series.length),
      );
      return {
        heightPx: liesFlat(chart) ? forRows(chart.categories.length, rowPx) : 260,
        isWide: namesItsParts(chart),
      };
    }
    default:
      return { heightPx: chart.kind === 'points' ? 300 : 260, isWide: false };
  }
}
