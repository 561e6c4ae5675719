import type { Chart, Line, Page } from '@cloudtick/results';

/** About two for each pixel across a wide chart. */
const MOST_VALUES = 4096;

/** The extreme of each `width` values in turn. */
export function peaksOf(values: (number | null)[], width: number, extreme = Math.max): (number | null)[] {
  return Array.from({ length: Math.ceil(values.length / width) }, (_, bucket) =>
    values
      .slice(bucket * width, (bucket + 1) * width)
      .reduce((peak, value) => (peak === null || value === null ? (peak ?? value) : extreme(peak, value)), null),
  );
}

/** Cuts long lines to what a browser draws smoothly. No peak is lost, and no band narrows. */
export function thinned<Shown extends Page>(page: Shown): Shown {
  const thinLine = (line: Line): Line => {
    const width = Math.ceil(line.values.length / MOST_VALUES);
    if (width <= 1) return line;
    const from = line.from && peaksOf(line.from, width, Math.min);
    return { ...line, stepMs: line.stepMs * width, values: peaksOf(line.values, width), from };
  };
  const thinChart = (chart: Chart) => (chart.kind === 'time' ? { ...chart, lines: chart.lines.map(thinLine) } : chart);
  return {
    ...page,
    sections: page.sections.map((section) => ({ ...section, charts: section.charts?.map(thinChart) })),
  };
}
