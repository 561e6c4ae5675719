import { expect, test } from 'vitest';
import { LoadCurve } from './load-curve.ts';

test('each step has the mean of what was held in it, and what lies outside the steps is left out', () => {
  const curve = new LoadCurve(4, 10, 100);
  curve.add(0, 105, 2);
  curve.add(112, 117, 4);
  curve.add(135, 1e12, 8);
  curve.add(0, 50, 16);
  expect(Array.from(curve.means())).toEqual([1, expect.closeTo(2), 0, expect.closeTo(4)]);
});
