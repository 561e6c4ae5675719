import { init } from 'echarts';
import { expect, test } from 'vitest';
import { layOut } from './graph-option.ts';
import { chartLayout } from './option.ts';

const NAME = '<b>a&b</b>';
const CHARTS = {
  time: {
    endMs: 3000,
    lines: [
      { name: NAME, stepMs: 1000, values: [1, null, 3] },
      { name: 'band', stepMs: 1000, values: [2, null, 4], from: [1, null, 3] },
    ],
    marks: { name: 'marks', spans: [[0, 1000]] },
    limits: [{ name: 'limit', value: 9 }],
  },
  bars: { categories: [NAME], series: [{ name: 'one', values: [2], intervals: [[1, 3]] }] },
  points: { xUnit: NAME, diagonal: 'equal', series: [{ name: 'one', points: [{ x: 1, y: 2 }] }] },
  histogram: { xUnit: NAME, edges: [0, 1, '1h'], series: [{ name: 'one', values: [1, 2] }] },
  boxes: { boxes: [{ name: NAME, values: [1, 2, 3, 4, 5] }] },
  heat: { xUnit: 'x', columns: ['a', 'b'], rows: [NAME], values: [[1, null]] },
  gantt: {
    endMs: 10,
    rows: ['a'],
    groups: [NAME, 'b'],
    bars: [0, 1].map((group) => ({ row: 0, fromMs: 0, toMs: 5, group })),
  },
  graph: { nodes: [{ name: NAME }, { name: NAME }], edges: [[0, 1]] },
};

test.each(Object.keys(CHARTS))('a chart of kind %s is drawn, with names as text', (kind) => {
  const drawn = init(null, null, { renderer: 'svg', ssr: true, width: 600, height: 300 });
  drawn.setOption(chartLayout({ kind, title: 'title', unit: 'widgets', ...CHARTS[kind] }, 'dark', 600).option);
  const svg = drawn.renderToSVGString();
  drawn.dispose();
  expect(svg).toContain('&lt;b&gt;a&amp;b&lt;/b&gt;');
  expect(svg).not.toContain('NaN');
  if (kind !== 'gantt') expect(svg).toContain('widgets');
});

test('every edge of a graph points to the right', () => {
  const edges = [
    [3, 1],
    [1, 0],
    [3, 0],
    [2, 0],
  ];
  const places = layOut({ nodes: [{}, {}, {}, {}], edges });
  for (const [parent, child] of edges) expect(places[parent][0]).toBeLessThan(places[child][0]);
  expect(new Set(places.map(String)).size).toBe(4);
});

test('a graph with a cycle is laid out all the same', () => {
  const edges = [0, 1, 2].map((node) => [node, (node + 1) % 3]);
  expect(new Set(layOut({ nodes: [{}, {}, {}], edges }).map(String)).size).toBe(3);
});

const NAMES = Array.from({ length: 9 }, (_, at) => `data_preparation_${at}`);
const NARROW = {
  time: { endMs: 1000, lines: NAMES.slice(0, 4).map((name) => ({ name, stepMs: 1000, values: [1] })) },
  bars: { stacked: true, categories: ['machine_learning'], series: NAMES.map((name) => ({ name, values: [1] })) },
};

test.each(Object.keys(NARROW))('a narrow chart of kind %s shows each name whole, above or beside its plot', (kind) => {
  const chart = { kind, title: 'title', unit: 'tasks', ...NARROW[kind] };
  const { option, heightPx } = chartLayout(chart, 'light', 340);
  const drawn = init(null, null, { renderer: 'svg', ssr: true, width: 340, height: heightPx });
  drawn.setOption(option);
  const svg = drawn.renderToSVGString();
  drawn.dispose();
  for (const { name } of chart.lines ?? chart.series) expect(svg).toContain(`>${name}<`);
  expect(option.legend.type).toBe('plain');
  expect(heightPx).toBeGreaterThan(chartLayout(chart, 'light', 1000).heightPx);
});
