import { InputError } from '@cloudtick/kernel';
import type { SeriesOptions } from '@cloudtick/scenario';
import { noRemarks } from '../remarks.ts';
import { formatOf, openSource } from '../source.ts';
import { combine, type SeriesReading, usable } from './assemble.ts';
import { select, titlesOf } from './choice.ts';
import { accessLog } from './formats/access-log.ts';
import { cloudWatch } from './formats/cloudwatch.ts';
import { prometheus } from './formats/prometheus.ts';
import { anyTable, bitbrains, grafana, requestLog } from './formats/table.ts';
import type { SeriesFormat } from './series-format.ts';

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

/** Each series that the options leave, on its own. Those with too few samples are left out. */
export async function readAllSeries(path: string, options: SeriesOptions = {}): Promise<SeriesFile[]> {
  const { chosen, about } = await load(path, options, true);
  const titles = titlesOf(chosen);
  const all = chosen.map((each, at) => ({
    ...combine([each], options, path, noRemarks()),
    ...about,
    name: titles[at],
  }));
  const kept = all.filter(({ series }) => series.count >= 2);
  return kept.length > 0 ? kept : [usable(all[0], path)];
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
