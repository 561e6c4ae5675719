import type { EChartsOption } from 'echarts';
import type { GraphChart } from './chart.ts';
import type { Theme } from './theme.ts';

const MOST_LABELLED = 60;

export function graphOption(chart: GraphChart, theme: Theme): EChartsOption {
  const { nodes, edges, unit } = chart;
  const groups = [...new Set(nodes.map(({ group = unit }) => group))];
  const places = layOut(chart);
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
        symbolSize: nodes.length > MOST_LABELLED ? 9 : 14,
        edgeSymbol: ['none', 'arrow'],
        edgeSymbolSize: 6,
        label: {
          show: nodes.length <= MOST_LABELLED,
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
    depths[node] ??= 1 + Math.max(-1, ...parents[node].map(depthOf));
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
    parents[node].reduce((sum, parent) => sum + places[parent][1] / parents[node].length, 0);
  for (const [depth, column] of columns.entries()) {
    for (const [rank, node] of column.sort((a, b) => pull(a) - pull(b)).entries()) {
      places[node] = [(depth + 0.5) / columns.length, (rank + 0.5) / column.length];
    }
  }
  return places;
}
