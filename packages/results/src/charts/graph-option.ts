import type { EChartsOption } from 'echarts';
import type { GraphChart } from './chart.ts';
import { NARROW_PX, type Theme } from './theme.ts';

const MOST_LABELLED = 60;

export function graphOption(chart: GraphChart, theme: Theme, widthPx: number): EChartsOption {
  const { nodes, edges, unit } = chart;
  const groups = [...new Set(nodes.map(({ group = unit }) => group))];
  const places = layOut(chart);
  const isLabelled = nodes.length <= (widthPx < NARROW_PX ? MOST_LABELLED / 3 : MOST_LABELLED);
  // On axes, the graph fills its box whatever the box's shape, and its nodes stay round.
  const axis = { type: 'value', show: false, min: 0, max: 1 };
  return {
    xAxis: axis,
    yAxis: { ...axis, inverse: true },
    grid: { left: 8, bottom: 8 },
    legend: { show: true, data: groups },
    tooltip: {
      formatter: ({ name, dataType }: { name: string; dataType: string }) => (dataType === 'node' ? name : ''),
    },
    series: [
      {
        type: 'graph',
        coordinateSystem: 'cartesian2d',
        categories: groups.map((name) => ({ name })),
        data: nodes.map(({ name, group = unit }, at) => ({
          id: String(at),
          name,
          category: groups.indexOf(group),
          value: places[at],
        })),
        links: edges.map(([source, target]) => ({ source, target })),
        symbolSize: isLabelled ? 14 : 9,
        edgeSymbol: ['none', 'arrow'],
        edgeSymbolSize: 6,
        label: {
          show: isLabelled,
          position: 'right',
          textBorderColor: theme.paper,
          textBorderWidth: 3,
          color: theme.faint,
          fontSize: 10,
          formatter: '{b}',
        },
        labelLayout: { hideOverlap: true },
        lineStyle: { color: theme.faint, opacity: 0.35, curveness: 0.06 },
        emphasis: { focus: 'adjacency' },
      },
    ],
  } as unknown as EChartsOption;
}

/** Each node stands one column after its latest parent, and near its parents' height, so that few edges cross. */
export function layOut({ nodes, edges }: Pick<GraphChart, 'nodes' | 'edges'>): [x: number, y: number][] {
  const parents = nodes.map((): number[] => []);
  for (const [parent, child] of edges) parents[child].push(parent);
  const depths: number[] = [];
  const depthOf = (node: number): number => {
    if (depths[node] !== undefined) return depths[node];
    // A file that is being validated may have a cycle, and then the search comes back here.
    depths[node] = -1;
    depths[node] = 1 + Math.max(-1, ...parents[node].map(depthOf));
    return depths[node];
  };
  const columns: number[][] = [];
  for (const node of nodes.keys()) {
    const depth = depthOf(node);
    columns[depth] ??= [];
    columns[depth].push(node);
  }
  const places: [number, number][] = [];
  const pull = (node: number) =>
    parents[node].reduce((sum, parent) => sum + (places[parent]?.[1] ?? 0) / parents[node].length, 0);
  for (const [depth, column] of columns.entries()) {
    for (const [rank, node] of column.sort((a, b) => pull(a) - pull(b)).entries()) {
      places[node] = [(depth + 0.5) / columns.length, (rank + 0.5) / column.length];
    }
  }
  return places;
}
