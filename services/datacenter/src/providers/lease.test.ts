import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { claimIn } from './lease.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** Like a tag: the last write wins. */
function tag() {
  let lease;
  let writes = 0;
  const write = async (holder, durationMs) => {
    lease = { holder, durationMs, version: String(++writes) };
  };
  return { confirmAfterMs: 10, read: async () => lease, write };
}

test('of two that race for an unconditional store, one wins', async () => {
  const store = tag();
  const [a, b] = [claimIn(store), claimIn(store)];
  const race = () => Promise.all([a('a', 100), b('b', 100)]);
  expect(await race()).toEqual(['', '']);
  expect(await race()).toEqual(['b', '']);
  vi.advanceTimersByTime(10);
  expect(await race()).toEqual(['b', 'b']);
});

test('a lease lapses only when it has been watched for its whole duration', async () => {
  const store = { ...tag(), confirmAfterMs: undefined };
  const [a, b] = [claimIn(store), claimIn(store)];
  await a('a', 100);
  vi.advanceTimersByTime(1000);
  expect(await b('b', 100)).toBe('a');
  vi.advanceTimersByTime(101);
  expect(await b('b', 100)).toBe('b');
  expect(await a('a', 100)).toBe('b');
});
