import { BarChart, LineChart, ScatterChart } from 'echarts/charts';
import {
  AriaComponent,
  DataZoomInsideComponent,
  GridComponent,
  LegendComponent,
  MarkAreaComponent,
  MarkLineComponent,
  TooltipComponent,
} from 'echarts/components';
import { connect, type ECharts, init, use } from 'echarts/core';
import { CanvasRenderer } from 'echarts/renderers';
import type { Chart } from './chart.ts';
import { chartOption, type Scheme } from './option.ts';

use([
  BarChart,
  LineChart,
  ScatterChart,
  AriaComponent,
  DataZoomInsideComponent,
  GridComponent,
  LegendComponent,
  MarkAreaComponent,
  MarkLineComponent,
  TooltipComponent,
  CanvasRenderer,
]);

/** Draws a chart in a browser. All time charts on a page zoom together. */
export function drawChart(element: HTMLElement, chart: Chart, scheme: Scheme): ECharts {
  const drawn = init(element);
  drawn.setOption(chartOption(chart, scheme));
  new ResizeObserver(() => drawn.resize()).observe(element);
  if (chart.kind === 'time') {
    drawn.group = 'time';
    connect('time');
  }
  return drawn;
}
