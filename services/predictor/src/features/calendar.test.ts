import { DAY_MS } from '@cloudtick/kernel';
import { expect, test } from 'vitest';
import { dateOf, weekdayOf } from './calendar.ts';

test('the calendar agrees with Date on every day from 1960 to 2040', () => {
  const times = Array.from({ length: 29_500 }, (_, day) => Date.UTC(1960, 0, 1, 13) + day * DAY_MS);
  const fromDate = (date) => {
    const dayOfYear = Math.ceil((date - Date.UTC(date.getUTCFullYear(), 0, 1)) / DAY_MS);
    return [dayOfYear, date.getUTCMonth() + 1, (date.getUTCDay() + 6) % 7].join();
  };
  const ours = (ms) => [dateOf(ms).dayOfYear, dateOf(ms).month, weekdayOf(ms)].join();
  expect(times.filter((ms) => ours(ms) !== fromDate(new Date(ms)))).toEqual([]);
});
