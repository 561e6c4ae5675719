import { BarChart, BoxplotChart, CustomChart, GraphChart, HeatmapChart, LineChart, ScatterChart } from 'echarts/charts';
import {
  AriaComponent,
  DataZoomInsideComponent,
  GridComponent,
  LegendComponent,
  MarkAreaComponent,
  MarkLineComponent,
  TooltipComponent,
  VisualMapContinuousComponent,
} from 'echarts/components';
import { type ECharts, init, use } from 'echarts/core';
import { LabelLayout } from 'echarts/features';
import { CanvasRenderer } from 'echarts/renderers';
import type { Chart } from './chart.ts';
import { chartOption, chartSize } from './option.ts';
import type { Scheme } from './theme.ts';

use([
  ...[BarChart, BoxplotChart, CustomChart, GraphChart, HeatmapChart, LineChart, ScatterChart],
  ...[AriaComponent, DataZoomInsideComponent, GridComponent, LegendComponent, MarkAreaComponent, MarkLineComponent],
  ...[TooltipComponent, VisualMapContinuousComponent, LabelLayout, CanvasRenderer],
]);

/** The part of a time axis that is in view, in percent of the whole. */
export interface Zoom {
  start: number;
  end: number;
}

/** Draws a chart in a browser. It follows its element's width until it is disposed of. */
export function drawChart(element: HTMLElement, chart: Chart, scheme: Scheme): ECharts {
  element.style.height = `${chartSize(chart).heightPx}px`;
  const drawn = init(element);
  drawn.setOption(chartOption(chart, scheme));
  const observer = new ResizeObserver(() => {
    if (drawn.isDisposed()) observer.disconnect();
    else if (drawn.getWidth() !== element.clientWidth || drawn.getHeight() !== element.clientHeight) drawn.resize();
  });
  observer.observe(element);
  // ECharts swallows every turn of the wheel, which would trap a reader who scrolls past. Ctrl or a pinch zooms.
  element.addEventListener('wheel', (event) => event.ctrlKey || event.stopPropagation(), {
    capture: true,
    passive: true,
  });
  return drawn;
}

/** Calls back when the reader zooms or pans. */
export function onZoom(drawn: ECharts, zoomed: (zoom: Zoom) => void): void {
  drawn.on('datazoom', (event) => {
    const [{ start, end }] = (event as { batch: Zoom[] }).batch;
    zoomed({ start, end });
  });
}

export function setZoom(drawn: ECharts, zoom: Zoom): void {
  drawn.dispatchAction({ type: 'dataZoom', ...zoom }, { silent: true });
}
