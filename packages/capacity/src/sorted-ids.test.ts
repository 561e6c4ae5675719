import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SortedIds } from './sorted-ids.ts';

test('it walks in the order of a sort, as ids come, move and go', () => {
  const step = fc.record({ id: fc.nat(300), key: fc.option(fc.integer({ min: -20, max: 20 })) });
  const property = fc.property(fc.array(step, { maxLength: 600, size: 'max' }), fc.nat(10), (steps, from) => {
    const sorted = new SortedIds();
    const keys = new Map();
    for (const { id, key } of steps) {
      if (!keys.has(id)) sorted.add(key ?? 0, id);
      else if (key === null) sorted.delete(keys.get(id), id);
      else sorted.move(id, keys.get(id), key);
      if (key !== null || !keys.delete(id)) keys.set(id, key ?? 0);
    }
    const walked = [];
    sorted.walk((id, key) => walked.push([id, key]) < 0, from);
    expect(walked).toEqual([...keys].filter(([, key]) => key >= from).sort((a, b) => a[1] - b[1] || a[0] - b[0]));
    expect(sorted.isEmpty).toBe(keys.size === 0);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});
