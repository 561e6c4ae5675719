import { Random } from '@cloudtick/kernel';
import { expect, test } from 'vitest';
import { Network } from './network.ts';

test('back-propagation gives the slope that nudging each weight measures', () => {
  const random = new Random(3, 'test');
  const network = new Network({ steps: 4, stepWidth: 2, width: 11, units: 3, denseUnits: 5 }, random);
  const weights = network.weights.all;
  weights.set(weights.map(() => random.uniform(-1, 1)));
  const inputs = new Float32Array(11).map(() => random.uniform(-1, 1));
  const slopes = Float64Array.of(0.7, -1.3);
  const loss = () => network.forward(inputs, 0).reduce((sum, output, at) => sum + slopes[at] * output, 0);
  loss();
  network.backward(slopes);

  expect(network.gradient.recurrent.every((slope) => slope !== 0)).toBe(true);
  for (const [at, weight] of weights.entries()) {
    weights[at] = weight + 1e-6;
    const above = loss();
    weights[at] = weight - 1e-6;
    const below = loss();
    weights[at] = weight;
    expect(network.gradient.all[at]).toBeCloseTo((above - below) / 2e-6, 7);
  }
});
