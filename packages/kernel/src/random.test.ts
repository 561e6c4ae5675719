import { expect, test } from 'vitest';
import { Random } from './random.ts';

const draws = (random, count) => Array.from({ length: count }, () => random.next());
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

test('a stream is uniform, repeats for its key, and is unrelated to its neighbours', () => {
  const stream = draws(new Random(1, 'faults', 7), 50_000);
  expect(draws(new Random(1, 'faults', 7), 50_000)).toEqual(stream);
  expect(mean(stream)).toBeCloseTo(0.5, 2);
  const others = [new Random(2, 'faults', 7), new Random(1, 'spot', 7), new Random(1, 'faults', 8)];
  for (const other of [...others.map((random) => draws(random, 49_999)), stream.slice(1)]) {
    expect(mean(other.map((value, at) => (value - 0.5) * (stream[at] - 0.5)))).toBeCloseTo(0, 2.7);
  }
});
