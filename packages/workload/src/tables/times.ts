import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '@cloudtick/kernel';

export type DateOrder = 'dmy' | 'mdy';

export const TIME_UNITS_MS = { d: DAY_MS, h: HOUR_MS, m: MINUTE_MS, s: SECOND_MS, ms: 1, us: 1e-3, ns: 1e-6 };
export type TimeUnit = keyof typeof TIME_UNITS_MS;

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const MONTH = `(?<name>${MONTHS.join('|')})[a-z]*\\.?`;
const CLOCK = String.raw`(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d(?:[.,]\d+)?))?(?:\s?(?<half>[ap])\.?m\.?)?`;
const ZONE = String.raw`\s?(?:Z|UTC|GMT)?(?:(?<sign>[+-])(?<zoneHour>\d\d?):?(?<zoneMinute>\d\d)?(?: [A-Z]{3,4}| \(.*\))?)?`;
const dated = (date: string) =>
  new RegExp(
    `^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?${date}(?:(?:[T:_]|,?\\s+(?:at |@ )?)${CLOCK}${ZONE})?$`,
    'i',
  );

const SPELLINGS = [
  dated(String.raw`(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)`),
  // With dashes and a short year, the year might as well come first.
  dated(String.raw`(?<first>\d\d?)(?<mark>[/.]|-(?=\d\d?-\d{4}))(?<next>\d\d?)\k<mark>(?<year>\d{4}|\d\d)`),
  dated(String.raw`(?<day>\d\d?)\.?[-/ ]${MONTH}[-/ ](?<year>\d{4}|\d\d)`),
  dated(String.raw`${MONTH} +(?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{4})`),
  /^(?<year>(?:19|20)\d\d)(?<month>\d\d)(?<day>\d\d)(?:T?(?<hour>\d\d)(?:(?<minute>\d\d)(?<second>\d\d)?)?Z?)?$/,
];

function partsOf(cell: string): Record<string, string | undefined> | undefined {
  // Compiling the patterns takes some milliseconds, which a table with no dates need not wait for.
  if (cell.length > 80 || !/\d.*[-/. ].*\d|^\d{8}/.test(cell)) return undefined;
  for (const spelling of SPELLINGS) {
    const match = spelling.exec(cell);
    if (match) return match.groups;
  }
  return undefined;
}

/**
 * The Unix time in ms that `cell` spells; one with no zone is UTC. Undefined if it is no date, or if it could be
 * two and there is no `order`.
 */
export function dateIn(cell: string, order?: DateOrder): number | undefined {
  const parts = partsOf(cell);
  if (!parts) return undefined;
  const { first, next, name, half, sign } = parts;
  const part = (key: string) => Number(parts[key]?.replace(',', '.') ?? 0);
  let [month, day] = [name ? MONTHS.indexOf(name.toLowerCase()) + 1 : part('month'), part('day')];
  if (first) {
    const [a, b] = [Number(first), Number(next)];
    const known = order ?? (parts.mark === '.' || a > 12 || a === b ? 'dmy' : b > 12 ? 'mdy' : undefined);
    if (!known) return undefined;
    [day, month] = known === 'dmy' ? [a, b] : [b, a];
  }
  const year = part('year') + (parts.year?.length === 2 ? (part('year') < 70 ? 2000 : 1900) : 0);
  const midnightMs = Date.UTC(year, month - 1, day);
  const [hour, minute, second] = [part('hour'), part('minute'), part('second')];
  const isReal = month >= 1 && month <= 12 && day >= 1 && midnightMs < Date.UTC(year, month, 1);
  if (!isReal || year < 1000 || hour > (half ? 12 : 24) || minute > 59 || second >= 61) return undefined;
  const hours = half ? (hour % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : hour;
  const zoneMs = (sign === '-' ? -1 : 1) * (part('zoneHour') * HOUR_MS + part('zoneMinute') * MINUTE_MS);
  // Cut and not rounded, as the table library does it.
  return midnightMs + hours * HOUR_MS + minute * MINUTE_MS + Math.floor(second * SECOND_MS + 1e-7) - zoneMs;
}

export function isDate(cell: string): boolean {
  return (dateIn(cell) ?? dateIn(cell, 'dmy')) !== undefined;
}

/** Whether `cell` starts with a day and a month in figures, in either order. */
export function needsDateOrder(cell: string): boolean {
  return partsOf(cell)?.first !== undefined;
}

/** Milliseconds in `[days-]hh:mm:ss`, or in `mm:ss` as Slurm writes it. */
export function clockSpanIn(cell: string): number | undefined {
  const [matched, days = 0, hours = 0, minutes, seconds] =
    /^(?:(?:(\d+)(?:-| days?,? ))?(\d+):)?(\d+):(\d\d(?:\.\d+)?)$/.exec(cell) ?? [];
  if (!matched) return undefined;
  return +days * DAY_MS + +hours * HOUR_MS + +minutes * MINUTE_MS + +seconds * SECOND_MS;
}

/** The unit of a Unix time of this size. Each range spans the years from 1990 to well past 2100. */
export function epochUnitOf(time: number): TimeUnit | undefined {
  return (['s', 'ms', 'us', 'ns'] as const).find((unit) => {
    const ms = time * TIME_UNITS_MS[unit];
    return ms >= 6.3e11 && ms < 1e13;
  });
}

const UNIT_WORDS: [RegExp, TimeUnit][] = [
  [/(^|_)(ms|msecs?|millis|milliseconds?)$/, 'ms'],
  [/(^|_)(us|µs|usecs?|micros|microseconds?)$/, 'us'],
  [/(^|_)(ns|nanos|nanoseconds?)$/, 'ns'],
  [/(^|_)(s|secs?|seconds?)$/, 's'],
  [/(^|_)(mins?|minutes?)$/, 'm'],
  [/(^|_)(h|hrs?|hours?)$/, 'h'],
  [/(^|_)days?$/, 'd'],
];

/** The unit of time that a column's name ends in. */
export function unitInName(name: string): TimeUnit | undefined {
  return UNIT_WORDS.find(([words]) => words.test(name))?.[1];
}
