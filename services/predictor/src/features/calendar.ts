import { DAY_MS } from '@cloudtick/kernel';

/** The share of the period that has passed at a Unix time. */
export function phaseOf(unixMs: number, periodMs: number): number {
  const periods = unixMs / periodMs;
  return periods - Math.floor(periods);
}

/** In UTC, with Monday as 0. */
export function weekdayOf(unixMs: number): number {
  return (((Math.floor(unixMs / DAY_MS) + 3) % 7) + 7) % 7;
}

/** In UTC, both from 1. Right for the years 1901 to 2099, in which every fourth is a leap year. */
export function dateOf(unixMs: number): { dayOfYear: number; month: number } {
  const daysSince1969 = Math.floor(unixMs / DAY_MS) + 365;
  const inCycle = ((daysSince1969 % 1461) + 1461) % 1461;
  const year = Math.min(3, Math.floor(inCycle / 365));
  const day = inCycle - 365 * year;
  const sinceMarch = day - (year === 3 ? 60 : 59);
  const month = sinceMarch < 0 ? (day < 31 ? 1 : 2) : 3 + Math.floor((5 * sinceMarch + 2) / 153);
  return { dayOfYear: day + 1, month };
}
