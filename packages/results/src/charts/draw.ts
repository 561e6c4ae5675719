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
import { type ECharts, init, type SetOptionOpts, use } from 'echarts/core';
import { LabelLayout } from 'echarts/features';
import { CanvasRenderer } from 'echarts/renderers';
import type { Chart } from './chart.ts';
import { chartLayout } from './option.ts';
import type { Scheme } from './theme.ts';

use([
  ...[BarChart, BoxplotChart, CustomChart, GraphChart, HeatmapChart, LineChart, ScatterChart],
  ...[AriaComponent, DataZoomInsideComponent, GridComponent, LegendComponent, MarkAreaComponent, MarkLineComponent],
  ...[TooltipComponent, VisualMapContinuousComponent, LabelLayout, CanvasRenderer],
]);

const REHEARSAL_PX = 600;

/** The part of a time axis that is in view, in percent of the whole. */
export interface Zoom {
  start: number;
  end: number;
}

/** A chart in a browser. It follows its element's width until it is disposed of. */
export interface Drawing {
  drawn: ECharts;
  /** Puts another chart in its place, zoomed out. */
  show(chart: Chart, scheme: Scheme): void;
}

export function drawChart(element: HTMLElement, firstChart: Chart, firstScheme: Scheme): Drawing {
  let [chart, scheme] = [firstChart, firstScheme];
  const layOut = () => {
    const { option, heightPx } = chartLayout(chart, scheme, element.clientWidth);
    element.style.height = `${heightPx}px`;
    return option;
  };
  const first = layOut();
  const drawn = init(element);
  drawn.setOption(first);
  const redraw = (settings: SetOptionOpts) => {
    // The option is drawn by the resizing, if there is any.
    const option = layOut();
    const isResized = drawn.getWidth() !== element.clientWidth || drawn.getHeight() !== element.clientHeight;
    drawn.setOption(option, { ...settings, lazyUpdate: isResized });
    if (isResized) drawn.resize();
  };
  const observer = new ResizeObserver(() =>
    // A new width can change the height, which an observer may not do while it is being called.
    requestAnimationFrame(() => {
      if (drawn.isDisposed()) observer.disconnect();
      else if (drawn.getWidth() !== element.clientWidth) redraw({ replaceMerge: ['series'] });
    }),
  );
  observer.observe(element);
  // ECharts swallows every turn of the wheel, which would trap a reader who scrolls past. Ctrl or a pinch zooms.
  element.addEventListener('wheel', (event) => event.ctrlKey || event.stopPropagation(), {
    capture: true,
    passive: true,
  });
  return {
    drawn,
    show(nextChart, nextScheme) {
      [chart, scheme] = [nextChart, nextScheme];
      redraw({ notMerge: true });
    },
  };
}

/** The first chart takes several times as long as any later one, so one can be drawn unseen while nothing else goes on. */
export function rehearse(): void {
  const frame = { title: '', unit: '' };
  const charts: Chart[] = [
    { ...frame, kind: 'bars', categories: ['a long name', 'b'], series: [{ name: 'a', values: [1, 2] }] },
    { ...frame, kind: 'time', endMs: 2, lines: ['a', 'b'].map((name) => ({ name, stepMs: 1, values: [1, 2] })) },
  ];
  for (const chart of charts) {
    const { option, heightPx } = chartLayout(chart, 'light', REHEARSAL_PX);
    const drawn = init(document.createElement('div'), null, { width: REHEARSAL_PX, height: heightPx });
    drawn.setOption(option);
    drawn.dispose();
  }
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
