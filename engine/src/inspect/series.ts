import { SECOND_MS } from '@cloudtick/kernel';
import type { Series } from '@cloudtick/protocol';
import { FIRST_DATE_MS, formatNumber, formatSeconds } from '@cloudtick/results';
import type { SeriesOptions } from '@cloudtick/scenario';
import { isoTime, surveySeries, usualStepMs } from '@cloudtick/workload';
import { type Findings, PLOT_POINTS, plot } from './findings.ts';

export async function inspectSeries(file: string, options: SeriesOptions): Promise<Findings> {
  const reading = await surveySeries(file, options);
  const { series, asRead, name, rows, parts, format } = reading;
  const values = asRead.value;
  const usualMs = usualStepMs([{ count: values.length, timeMs: asRead.timeMs.slice().sort() }]);
  const units = reading.isRate && !reading.unit ? 'increase per second' : reading.units;
  const ifAny = (figure: number) => (values.length > 0 ? figure : null);
  const sum = values.reduce((total, value) => total + value, 0);
  const originMs = series.originMs >= FIRST_DATE_MS ? series.originMs : undefined;
  const totals = {
    name,
    series: parts,
    rows,
    samples: values.length,
    stepSeconds: series.count > 1 ? usualMs / SECOND_MS : null,
    spanSeconds: ifAny(series.timeMs[series.count - 1] / SECOND_MS),
    start: originMs === undefined ? null : isoTime(originMs),
    min: ifAny(values.reduce((least, value) => Math.min(least, value), Infinity)),
    mean: ifAny(sum / values.length),
    max: ifAny(values.reduce((most, value) => Math.max(most, value), -Infinity)),
    sum,
  };
  const facts: Findings['facts'] = [
    ['Series', name],
    ['Rows read', formatNumber(rows)],
    ['Samples', formatNumber(totals.samples)],
    ['Step', formatSeconds(totals.stepSeconds)],
    ['Span', `${formatSeconds(totals.spanSeconds)}${totals.start ? ` from ${totals.start}` : ''}`],
    ['Least', formatNumber(totals.min)],
    ['Mean', formatNumber(totals.mean)],
    ['Most', formatNumber(totals.max)],
  ];
  const sections =
    series.count > 0 ? [plot('Values', reading.unit ?? '', peaksOf(series), series.endMs, originMs)] : [];
  return { format, units, totals, facts, sections, remarks: reading };
}

/** The highest value that holds in each of the plot's steps. */
function peaksOf({ count, timeMs, value, endMs, stepMs }: Series): number[] {
  const points = Math.max(1, Math.min(PLOT_POINTS, Math.round(endMs / stepMs)));
  const peaks: number[] = Array(points).fill(-Infinity);
  for (let row = 0; row < count; row++) {
    const until = (points * (row + 1 < count ? timeMs[row + 1] : endMs)) / endMs;
    for (let step = Math.floor((points * timeMs[row]) / endMs); step < until; step++)
      peaks[step] = Math.max(peaks[step], value[row]);
  }
  return peaks;
}
