import { init } from 'echarts';
import { expect, test } from 'vitest';
import { layOut } from './graph-option.ts';
import { chartOption } from './option.ts';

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
  drawn.setOption(chartOption({ kind, title: 'title', unit: 'widgets', ...CHARTS[kind] }, 'dark'));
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
