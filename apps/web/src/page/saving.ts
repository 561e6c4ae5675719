import type { Chart } from '@cloudtick/results/browser';

type Cell = string | number | null | undefined;

export function save(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: name.replace(/[^\w.]+/g, '-') }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Text that a spreadsheet would take for a formula gets an apostrophe before it. */
export function csvOf(rows: Cell[][]): string {
  const spelt = (cell: Cell) => {
    if (typeof cell !== 'string') return cell ?? '';
    const isFormula = /^\s*[=+\-@]|^[\t\r]/.test(cell) && !/^[+-][\d.,]+%?$/.test(cell);
    return `"${isFormula ? "'" : ''}${cell.replaceAll('"', '""')}"`;
  };
  return rows.map((cells) => `${cells.map(spelt).join()}\r\n`).join('');
}

/** A chart's data as a table, headings first. */
export function rowsOf(chart: Chart): Cell[][] {
  const { unit } = chart;
  switch (chart.kind) {
    case 'time': {
      const rows = chart.lines.flatMap(({ name, stepMs, values, from }) =>
        values.map((value, at) => [name, ((chart.startMs ?? 0) + at * stepMs) / 1000, value, from?.[at]]),
      );
      return [['line', 'seconds', unit, 'bottom of band'], ...rows];
    }
    case 'bars': {
      const rows = chart.series.flatMap(({ name, values, intervals }) =>
        values.map((value, at) => [name, chart.categories[at], value, ...(intervals?.[at] ?? [null, null])]),
      );
      return [['series', chart.xUnit ?? 'category', unit, 'low', 'high'], ...rows];
    }
    case 'points': {
      const rows = chart.series.flatMap(({ name, points }) => points.map(({ x, y, label }) => [name, label, x, y]));
      return [['series', 'label', chart.xUnit, unit], ...rows];
    }
    case 'histogram': {
      const { edges, series, xUnit } = chart;
      const rows = series.flatMap(({ name, values }) =>
        values.map((value, at) => [name, edges[at], edges[at + 1], value]),
      );
      return [['series', `from (${xUnit})`, `to (${xUnit})`, unit], ...rows];
    }
    case 'boxes': {
      const head = [unit, 'low', 'lower quartile', 'median', 'upper quartile', 'high'];
      return [head, ...chart.boxes.map(({ name, values }) => [name, ...values])];
    }
    case 'heat':
      return [[unit, ...chart.columns], ...chart.values.map((values, at) => [chart.rows[at], ...values])];
    case 'gantt': {
      const rows = chart.bars.map((bar) => [chart.rows[bar.row], bar.fromMs / 1000, bar.toMs / 1000, bar.label]);
      return [[unit, 'from (seconds)', 'to (seconds)', 'what'], ...rows];
    }
    case 'graph':
      return [['parent', 'child'], ...chart.edges.map((edge) => edge.map((node) => chart.nodes[node].name))];
  }
}
