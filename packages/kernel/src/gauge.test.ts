import { expect, test } from 'vitest';
import { Gauge } from './gauge.ts';
import { State } from './state.ts';

test('widening its buckets keeps the integral and the peak', () => {
  const gauge = new Gauge(new State(), 8);
  gauge.set(0, 1);
  gauge.set(1000, 500);
  gauge.set(1001, 1);
  const { count, bucketMs, mean, max } = gauge.finish(960_000);
  expect(count).toBeLessThanOrEqual(8);
  expect(mean.reduce((sum, value) => sum + value * bucketMs, 0)).toBeCloseTo(960_499);
  expect([max[0], max[1]]).toEqual([500, 1]);
});
