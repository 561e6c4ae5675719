import { InputError } from '@cloudtick/kernel';
import { parseDuration, type TraceOptions } from '@cloudtick/scenario';
import { dateIn, epochUnitOf, TIME_UNITS_MS } from './tables/times.ts';

export type WindowOptions = Pick<TraceOptions, 'from' | 'to' | 'last' | 'dateOrder'>;

/** On the clock of the data. The end is left out. */
export interface Window {
  fromMs: number;
  toMs: number;
}

export function hasWindow({ from, to, last }: WindowOptions): boolean {
  return (from ?? to ?? last) !== undefined;
}

/**
 * The window that the options ask for, in data that runs from `startMs` to `endMs`. `originMs` is the Unix time
 * at which the data's clock reads 0, if it has dates.
 */
export function windowOf(
  options: WindowOptions,
  { startMs, endMs, originMs }: { startMs: number; endMs: number; originMs?: number },
  place: string,
): Window {
  const edge = (key: 'from' | 'to') => {
    if (options[key] === undefined) return undefined;
    const text = String(options[key]).trim();
    const sinceStartMs = parseDuration(text);
    if (!Number.isNaN(sinceStartMs)) return startMs + sinceStartMs;
    const unit = epochUnitOf(Number(text));
    const unixMs = unit ? Number(text) * TIME_UNITS_MS[unit] : dateIn(text, options.dateOrder);
    if (unixMs === undefined)
      throw new InputError(place, `${key}: "${text}" is not a time`, 'Write a duration like 2d, or 2025-01-31T14:05Z.');
    if (originMs === undefined)
      throw new InputError(place, `${key}: the file has no dates`, 'Give a duration since its start, like 2d.');
    return unixMs - originMs;
  };
  const { from, last } = options;
  if (from !== undefined && last !== undefined) throw new InputError(place, 'give either "from" or "last", not both');
  const toMs = edge('to') ?? Infinity;
  const fromMs = Math.max(startMs, edge('from') ?? Math.min(toMs, endMs) - (last ?? Infinity));
  if (fromMs >= Math.min(toMs, endMs)) {
    const span = [startMs, endMs].map((ms) => (originMs === undefined ? `${ms / 1000} s` : isoTime(originMs + ms)));
    throw new InputError(place, 'the window is empty', `The data runs from ${span.join(' to ')}.`);
  }
  return { fromMs, toMs };
}

export function isoTime(unixMs: number): string {
  return new Date(unixMs).toISOString().replace('.000', '');
}
