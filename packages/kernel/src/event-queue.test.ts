import fc from 'fast-check';
import { expect, test } from 'vitest';
import { EventQueue } from './event-queue.ts';
import { State } from './state.ts';

test('events come in the order of time and number, from near, far and while it is being emptied', () => {
  const delay = fc.oneof(fc.nat(3), fc.nat(5000), fc.nat(40_000_000), fc.nat(2_000_000_000));
  const turn = fc.record({
    delays: fc.oneof(fc.array(delay), fc.array(fc.integer({ min: 2000, max: 2003 }), { maxLength: 120, size: 'max' })),
    limit: delay,
  });
  const property = fc.property(fc.array(turn, { maxLength: 40, size: 'max' }), (turns) => {
    const queue = new EventQueue(new State());
    const expected = [];
    let nowMs = 0;
    let made = 0;
    for (const { delays, limit } of turns) {
      for (const delayMs of delays) {
        const value = (made++ * 7919) % 10_007;
        queue.add(nowMs + delayMs, value);
        expected.push([nowMs + delayMs, value]);
      }
      expected.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
      const limitMs = nowMs + limit;
      nowMs = queue.nextMs(limitMs);
      expect(nowMs).toBe(Math.min(limitMs, expected[0]?.[0] ?? Infinity));
      const count = queue.takeDue(nowMs);
      for (const value of queue.due.slice(0, count)) expect([nowMs, value]).toEqual(expected.shift());
      expect(expected[0]?.[0] ?? Infinity).toBeGreaterThan(nowMs);
    }
  });
  fc.assert(property, { seed: 1 });
});

test('thousands of events of one second are previewed, and still come after a restore', () => {
  const state = new State();
  const previewed = [];
  const queue = new EventQueue(state, (numbers, count) => previewed.push(...numbers.slice(0, count)));
  const numbers = [...Array(5000).keys()];
  for (const value of numbers.toReversed()) queue.add(7000, value);
  expect(queue.nextMs(Infinity)).toBe(7000);
  expect(previewed).toEqual(numbers);

  const restored = new EventQueue(new State(structuredClone(state.tree)));
  expect(restored.nextMs(Infinity)).toBe(7000);
  const count = restored.takeDue(7000);
  expect([...restored.due.slice(0, count)]).toEqual(numbers);
});
