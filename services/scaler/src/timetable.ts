import { MINUTE_MS } from '@cloudtick/kernel';
import * as z from 'zod';

const DAY_MINUTES = 1440;
const WEEK_MINUTES = 7 * DAY_MINUTES;
const DAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];
/** Every zone's offset, and every change of one, falls on a quarter of an hour. */
const QUARTER_MINUTES = 15;

export const weeklyCron = z
  .string()
  .refine(
    (text) => minutesOfWeek(text) !== undefined,
    'expected a weekly cron line such as "30 8 * * 1-5", with * for the day of the month and the month',
  );

export const timeZone = z
  .string()
  .refine(isTimeZone, 'expected a time zone such as UTC or Europe/Paris')
  .default('UTC')
  .describe('The zone of its times.');

/** A function from Unix time to the value of the entry that fired last. At one minute, the later entry wins. */
export function timetable(
  entries: readonly { cron: string; value: number }[],
  zone: string,
): (unixMs: number) => number {
  const week = new Float64Array(WEEK_MINUTES).fill(Number.NaN);
  for (const { cron, value } of entries) for (const minute of minutesOfWeek(cron) ?? []) week[minute] = value;
  let held = week.findLast((value) => !Number.isNaN(value)) ?? 0;
  for (let minute = 0; minute < WEEK_MINUTES; minute++) {
    if (Number.isNaN(week[minute])) week[minute] = held;
    else held = week[minute];
  }

  const clock = clockOf(zone);
  let knownQuarter = Number.NaN;
  let localStart = 0;
  return (unixMs) => {
    const minute = Math.floor(unixMs / MINUTE_MS);
    const quarter = Math.floor(minute / QUARTER_MINUTES) * QUARTER_MINUTES;
    if (quarter !== knownQuarter) {
      const local = Object.fromEntries(
        clock.formatToParts(quarter * MINUTE_MS).map(({ type, value }) => [type, value]),
      );
      localStart =
        DAYS.indexOf(local.weekday.toLowerCase()) * DAY_MINUTES + Number(local.hour) * 60 + Number(local.minute);
      knownQuarter = quarter;
    }
    return week[(localStart + minute - quarter) % WEEK_MINUTES];
  };
}

function clockOf(zone: string): Intl.DateTimeFormat {
  return new Intl.DateTimeFormat('en-US', {
    timeZone: zone,
    weekday: 'short',
    hour: 'numeric',
    minute: 'numeric',
    hourCycle: 'h23',
  });
}

function isTimeZone(zone: string): boolean {
  try {
    return zone === 'UTC' || Boolean(clockOf(zone));
  } catch {
    return false;
  }
}

/** When a cron line fires, in minutes from the start of Sunday; undefined unless it repeats weekly. */
function minutesOfWeek(cron: string): number[] | undefined {
  const fields = cron.trim().toLowerCase().replaceAll('?', '*').split(/\s+/);
  if (fields.length !== 5 || fields[2] !== '*' || fields[3] !== '*') return undefined;
  const minutes = valuesOf(fields[0], 59);
  const hours = valuesOf(fields[1], 23);
  const days = valuesOf(
    fields[4].replace(/-sun/g, '-7').replace(/[a-z]+/g, (name) => String(DAYS.indexOf(name))),
    6,
    7,
  );
  if (!minutes || !hours || !days) return undefined;
  return days.flatMap((day) =>
    hours.flatMap((hour) => minutes.map((minute) => (day % 7) * DAY_MINUTES + hour * 60 + minute)),
  );
}

/** An open range such as 1/2 ends at `end`, as in KEDA's robfig/cron. Only a weekday may be written past that: 7 is Sunday. */
function valuesOf(field: string, end: number, most = end): number[] | undefined {
  const values = new Set<number>();
  for (const part of field.split(',')) {
    const match = /^(?:\*|(\d+)(?:-(\d+))?)(?:\/([1-9]\d*))?$/.exec(part);
    if (!match) return undefined;
    const [, from, to, step] = match;
    const first = Number(from ?? 0);
    const last = Number(to ?? (from === undefined || step ? end : from));
    if (first > last || last > most) return undefined;
    for (let value = first; value <= last; value += Number(step ?? 1)) values.add(value);
  }
  return [...values];
}
