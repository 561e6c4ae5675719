import { DAY_MS, HOUR_MS, WEEK_MS } from '@cloudtick/kernel';
import type { History } from '../forecaster.ts';
import { LAGS } from './relative.ts';
import { meanChange } from './volatility.ts';

const LONGEST_SHORT_PERIOD = 400;
const JUDGED_ROWS = 1500;
/** A period of the series' own replaces the hour only if it repeats this much better. */
const CLEAR_GAIN = 0.9;

/** Three periods, in steps: a short one (the hour, unless the series has a clearer rhythm), the day and the week. */
export function periodsOf(histories: History[]): number[] {
  const { values, stepMs } = histories[0];
  const [hour, day, week] = [HOUR_MS, DAY_MS, WEEK_MS].map((periodMs) => Math.max(2, Math.round(periodMs / stepMs)));
  if (histories.length > 1) return [hour, day, week];
  const longest = Math.min(LONGEST_SHORT_PERIOD, values.length >> 2);
  const unlike = (period: number) => meanChange(values, values.length - 1, period, JUDGED_ROWS, 1);
  const distances = Array.from({ length: Math.ceil(1.25 * longest) + 2 }, (_, period) => unlike(period));
  // A rhythm is a dip: the series is more like itself one period ago than a little less or more than one ago.
  const depth = (period: number) => {
    const aside = Math.max(1, period >> 2);
    return distances[period] / Math.min(distances[period - aside], distances[period + aside]);
  };
  let short = hour;
  let best = CLEAR_GAIN * (hour <= longest ? Math.min(1, depth(hour) || 1) : 1);
  for (let period = LAGS + 1; period <= longest; period++) {
    const isDip = distances[period] === Math.min(...distances.slice(period - (period >> 2), period + (period >> 2)));
    const isDaily = period > day / 2 && Math.abs(period - day * Math.round(period / day)) < day / 8;
    if (!isDip || isDaily || period % hour === 0 || !(depth(period) < best)) continue;
    short = period;
    best = CLEAR_GAIN * depth(period);
  }
  return [short, day, week];
}
