import { expect, test } from 'vitest';
import { Series } from './index.ts';

test('only the rows in use are sent, and they come back as typed arrays', () => {
  const spacious = new Float64Array(1000).fill(1.5);
  const bytes = Series.encode({
    count: 2,
    timeMs: spacious,
    value: spacious.subarray(3),
    endMs: Infinity,
    stepMs: 0,
    originMs: 0,
  }).finish();
  expect(bytes.length).toBeLessThan(60);
  expect(Series.decode(Buffer.from([0, ...bytes]).subarray(1))).toMatchObject({
    value: Float64Array.of(1.5, 1.5),
    endMs: Infinity,
  });
});
