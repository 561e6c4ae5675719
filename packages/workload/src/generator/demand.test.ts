import { syntheticDemand } from '@cloudtick/scenario/synthetic-demand';
import { expect, test } from 'vitest';
import { generateDemand } from './demand.ts';

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const FLAT = { mean: 100, step: '1h', daily: 0, weekly: 0, noise: 0 };
const valuesOf = (options, seed = 1) => generateDemand(syntheticDemand.parse({ ...FLAT, ...options }), seed).value;

test('the cycles keep the mean, peak in the afternoon and dip at weekends', () => {
  const values = valuesOf({ daily: 0.5, weekly: 0.3 });
  expect(mean(values)).toBeCloseTo(100, 6);
  expect(values[14] / values[2]).toBeCloseTo(3, 6);
  expect(values[5 * 24 + 14] / values[14]).toBeCloseTo(0.7, 6);
});

test('the trend is linear, and demand never falls below zero', () => {
  expect(valuesOf({ trend: 0.1 })[168]).toBeCloseTo(110, 6);
  expect(Math.min(...valuesOf({ trend: -1, noise: 1 }))).toBe(0);
});

test('noise and spikes have their sizes, and follow the seed', () => {
  const noisy = valuesOf({ noise: 0.1, duration: '400d' });
  expect(Math.sqrt(mean(noisy.map((value) => (value - 100) ** 2)))).toBeCloseTo(10, 0);
  const spiky = (seed) => valuesOf({ spikes: { every: '2d', height: 4 }, duration: '400d' }, seed);
  expect(spiky(1).filter((value) => value === 400).length / 200).toBeCloseTo(1, 0);
  expect(spiky(1)).toEqual(spiky(1));
  expect(spiky(1)).not.toEqual(spiky(2));
});
