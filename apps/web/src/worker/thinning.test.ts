import { expect, test } from 'vitest';
import { thinned } from './thinning.ts';

test('a long line is cut short, and keeps its peak, its time and the bottom of its band', () => {
  const values = Array.from({ length: 1_000_000 }, (_, at) => (at === 777_777 ? 900 : at < 5000 ? null : 10));
  const from = values.map((_, at) => (at === 123_456 ? -5 : 1));
  const chart = { kind: 'time', endMs: 1e9, lines: [{ stepMs: 1000, values, from }] };
  const [line] = thinned({ sections: [{ charts: [chart] }] }).sections[0].charts[0].lines;
  expect(line.values.length).toBeLessThanOrEqual(4096);
  expect(line.values[Math.floor(777_777_000 / line.stepMs)]).toBe(900);
  expect(line.values[0]).toBeNull();
  expect(Math.min(...line.from)).toBe(-5);
});
