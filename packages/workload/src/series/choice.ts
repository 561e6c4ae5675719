import { InputError, suggest } from '@cloudtick/kernel';
import type { SeriesOptions } from '@cloudtick/scenario';
import { quoted } from '../data-file.ts';
import { nameOf } from '../tables/table.ts';
import type { Labelled } from './series-format.ts';

const LISTED = 20;

/** Whether `text` is `pattern`, in which * stands for any text. */
export function matches(pattern: string, text: string): boolean {
  const [first, ...rest] = pattern.split('*');
  const last = rest.pop();
  if (last === undefined) return text === pattern;
  let at = text.startsWith(first) ? first.length : -1;
  for (const part of rest) at = at < 0 || !text.includes(part, at) ? -1 : text.indexOf(part, at) + part.length;
  return at >= 0 && text.length - last.length >= at && text.endsWith(last);
}

/** Those of `names` that the `column` option asks for. Letter case and punctuation count only where they decide. */
export function chooseNames(names: string[], column: NonNullable<SeriesOptions['column']>, place: string): Set<string> {
  const chosen = [column].flat().flatMap((given) => {
    const wanted = String(given);
    const exact = names.filter((name) => matches(wanted, name));
    const found =
      exact.length > 0
        ? exact
        : names.filter((name) =>
            wanted.includes('*') ? matches(wanted.toLowerCase(), name.toLowerCase()) : nameOf(name) === nameOf(wanted),
          );
    if (found.length === 0)
      throw new InputError(place, `has no column ${quoted(wanted)}`, suggest(wanted, names.slice(0, 200).map(tame)));
    return found;
  });
  return new Set(chosen);
}

/** The series that the options ask for. */
export function select(all: Labelled[], { column, labels = {} }: SeriesOptions, place: string): Labelled[] {
  const names =
    column === undefined ? undefined : chooseNames([...new Set(all.map(({ name }) => name))], column, place);
  const named = all.filter(({ name }) => names?.has(name) ?? true);
  const labelOf = (series: Labelled, key: string) =>
    Object.entries(series.labels).find(([name]) => name.toLowerCase() === key.toLowerCase())?.[1];
  const chosen = named.filter((series) =>
    Object.entries(labels).every(([key, pattern]) => {
      const value = labelOf(series, key);
      return value !== undefined && matches(String(pattern), value);
    }),
  );
  if (all.length === 0) throw new InputError(place, 'holds no series', 'Does its query match anything in that time?');
  if (chosen.length === 0)
    throw new InputError(place, 'has no series with those labels', `It has:${listing(titlesOf(named))}`);
  return chosen;
}

/** Refuses several series unless the options say what to do with them. */
export function checkOneOrSum(chosen: Labelled[], { sum, column }: SeriesOptions, place: string): void {
  const isOneEach = column !== undefined && new Set(chosen.map(({ name }) => name)).size === chosen.length;
  if (chosen.length > 1 && !sum && !isOneEach) throw severalSeries(titlesOf(chosen), place);
}

export function severalSeries(titles: string[], place: string, more = ''): InputError {
  const mend = `Choose with --column NAME or --label NAME=VALUE, or add them up with --sum (in a scenario: column, labels, sum).${more}`;
  return new InputError(place, `has ${titles.length} series:${listing(titles)}`, mend);
}

/** What tells each series from the others. */
export function titlesOf(all: Labelled[]): string[] {
  const keys = new Set(all.flatMap(({ labels }) => Object.keys(labels)));
  const telling = new Set([...keys].filter((key) => all.some(({ labels }) => labels[key] !== all[0].labels[key])));
  telling.delete('__name__');
  const namesTell = telling.size === 0 || all.some(({ name }) => name !== all[0].name);
  return all.map(({ name, labels }) => {
    const pairs = Object.keys(labels)
      .filter((key) => telling.has(key))
      .map((key) => `${key}=${labels[key]}`);
    return [...(namesTell ? [name] : []), ...pairs].join(' ').trim() || name || 'value';
  });
}

function listing(titles: string[]): string {
  const lines = [
    ...titles.slice(0, LISTED).map(tame),
    ...(titles.length > LISTED ? [`and ${titles.length - LISTED} more`] : []),
  ];
  return lines.map((line) => `\n    ${line}`).join('');
}

function tame(text: string): string {
  return text.slice(0, 300).replace(/\p{Cc}/gu, ' ');
}
