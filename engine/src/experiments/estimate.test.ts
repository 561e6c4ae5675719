import { expect, test } from 'vitest';
import { estimate } from './estimate.ts';

test.each([
  [2, 12.706],
  [8, 2.365],
  [10, 2.262],
  [30, 2.045],
  [1000, 1.962],
])("%i values get Student's t of %f", (count, t) => {
  const values = Array.from({ length: count }, (_, at) => (at % 2 === 0 ? 4 : 6));
  const { mean, interval } = estimate(values);
  expect(mean).toBeCloseTo(5, 12);
  expect((interval[1] - mean) * Math.sqrt(count - 1)).toBeCloseTo(t, 3);
});

test('one value has no interval, and equal values one of no width', () => {
  expect(estimate([0.1])).toEqual({ mean: 0.1, interval: null });
  expect(estimate([0.1, 0.1, 0.1])).toEqual({ mean: 0.1, interval: [0.1, 0.1] });
});
