import { InputError } from '@cloudtick/kernel';
import type { SeriesOptions } from '@cloudtick/scenario';
import { noRemarks } from '../remarks.ts';
import { formatOf, openSource } from '../source.ts';
import { hasWindow, windowOf } from '../window.ts';
import { combine, type SeriesReading, usable } from './assemble.ts';
import { select, titlesOf } from './choice.ts';
import { accessLog } from './formats/access-log.ts';
import { cloudWatch } from './formats/cloudwatch.ts';
import { prometheus } from './formats/prometheus.ts';
import { anyTable, bitbrains, grafana, requestLog } from './formats/table.ts';
import type { Labelled, SeriesFormat } from './series-format.ts';

export const SERIES_FORMATS: readonly SeriesFormat[] = [
  cloudWatch,
  prometheus,
  accessLog,
  bitbrains,
  requestLog,
  grafana,
  anyTable,
];

export interface SeriesFile extends SeriesReading {
  format: string;
  units: string;
}

/** The one series that the options choose or sum. */
export async function readSeries(path: string, options: SeriesOptions = {}): Promise<SeriesFile> {
  return usable(await surveySeries(path, options), path);
}

/** The same, even if it has too few samples to be simulated. */
export async function surveySeries(path: string, options: SeriesOptions = {}): Promise<SeriesFile> {
  const { chosen, remarks, about } = await load(path, options, false);
  return { ...combine(chosen, options, path, remarks), ...about };
}

/** Each series that the options leave, on its own but in one window. Those with too few samples there are left out. */
export async function readAllSeries(path: string, options: SeriesOptions = {}): Promise<SeriesFile[]> {
  const { chosen, about } = await load(path, options, true);
  const titles = titlesOf(chosen);
  const { window, isInside } = hasWindow(options) ? windowOfAll(chosen, options, path) : {};
  const all = chosen.flatMap((each, at) =>
    isInside?.[at] === false
      ? []
      : { ...combine([each], options, path, noRemarks(), window), ...about, name: titles[at] },
  );
  if (all.length === 0) throw new InputError(path, 'has no sample in the window');
  const kept = all.filter(({ series }) => series.count >= 2);
  return kept.length > 0 ? kept : [usable(all[0], path)];
}

/** The window as counted from the ends of the whole file, and whether each series has a sample in it. */
function windowOfAll(chosen: Labelled[], options: SeriesOptions, path: string) {
  const wholes = chosen.map((each) => combine([each], { counter: options.counter }, path, noRemarks()).series);
  const filled = wholes.filter(({ count }) => count > 0);
  if (filled.length === 0) return {};
  const startMs = filled.reduce((least, { originMs }) => Math.min(least, originMs), Infinity);
  const endMs = filled.reduce((most, each) => Math.max(most, each.originMs + each.endMs), -Infinity);
  const window = windowOf(options, { startMs, endMs, originMs: 0 }, path);
  const isInside = wholes.map(({ originMs, timeMs }) =>
    timeMs.some((ms) => originMs + ms >= window.fromMs && originMs + ms < window.toMs),
  );
  return { window, isInside };
}

async function load(path: string, options: SeriesOptions, wantsAll: boolean) {
  const source = await openSource(path, options);
  const format = formatOf(SERIES_FORMATS, source, options.format);
  if (!format)
    throw new InputError(path, 'is not in a known format of series', 'See docs/files.md, or name one with --format.');
  const remarks = { ...noRemarks(), notes: source.table.notes };
  const all = await format.read({ ...source, ...remarks, options, wantsAll });
  const chosen = select(all, format.choosesColumns ? { labels: options.labels } : options, path);
  return { chosen, remarks, about: { format: format.name, units: chosen[0].unit ?? format.units } };
}
