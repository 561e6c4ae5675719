import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sortedRows } from './table.ts';

test('sortedRows agrees with a stable sort, for ties, both zeros and NaN', () => {
  const key = fc.oneof(fc.constantFrom(0, -0, 1, Number.NaN, -Infinity), fc.double());
  const property = fc.property(fc.array(key, { size: 'medium' }), (keys) => {
    const isNan = (row) => Number(Number.isNaN(keys[row]));
    const expected = [...keys.keys()].sort((a, b) => isNan(a) - isNan(b) || keys[a] - keys[b] || 0);
    expect([...sortedRows(Float64Array.from(keys))]).toEqual(expected);
  });
  fc.assert(property, { seed: 1 });
});
