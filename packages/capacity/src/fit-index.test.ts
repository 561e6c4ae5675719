import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FitIndex } from './fit-index.ts';
import { fits, resources } from './resources.ts';

test('it finds the node that a scan finds, as nodes open, change and close', () => {
  const amount = fc.oneof(fc.constant(0), fc.nat(8), fc.nat(100_000));
  const vector = fc.tuple(amount, amount, amount, amount).map((amounts) => resources(...amounts));
  const step = fc.record({
    id: fc.oneof(fc.nat(40), fc.nat(3000)),
    free: fc.option(vector),
    needs: vector,
    from: fc.nat(20),
  });
  const property = fc.property(fc.array(step, { maxLength: 150, size: 'max' }), (steps) => {
    const index = new FitIndex();
    const open = [];
    for (const { id, free, needs, from } of steps) {
      if (free) index.open({ id, free });
      else index.close({ id });
      open[id] = free && { id, free };
      expect(index.find(needs, from)).toEqual(open.find((node) => node && node.id >= from && fits(needs, node.free)));
    }
  });
  fc.assert(property, { seed: 1 });
});
