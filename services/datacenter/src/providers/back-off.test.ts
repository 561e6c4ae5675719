import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { httpError } from './answers.ts';
import { BackOff } from './back-off.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** The seconds between the calls that get through, when one is tried each second and all fail so. */
async function gaps(error, seconds) {
  const backOff = new BackOff(1000);
  const calls = [];
  for (let second = 0; second < seconds; second++, vi.advanceTimersByTime(1000)) {
    await backOff.call(async () => Promise.reject(calls.push(second) && error)).catch(() => {});
  }
  return calls.slice(1).map((second, at) => second - calls[at]);
}

test('the pause doubles up to five minutes, with a quarter of jitter', async () => {
  const found = await gaps(httpError('server', 429, ''), 1500);
  for (const [at, least] of [2, 4, 8, 16, 32, 64, 128, 256, 300, 300].entries()) {
    expect(found[at]).toBeGreaterThanOrEqual(least);
    expect(found[at]).toBeLessThanOrEqual(Math.ceil(1.25 * least));
  }
});

test('Retry-After is kept, in seconds or as a date', async () => {
  expect(await gaps(httpError('server', 429, '', '40'), 50)).toEqual([40]);
  expect(await gaps(httpError('server', 503, '', new Date(Date.now() + 40_000).toUTCString()), 50)).toEqual([40]);
});

test('other failures are tried again at once', async () => {
  expect(await gaps(httpError('server', 500, ''), 3)).toEqual([1, 1]);
});
