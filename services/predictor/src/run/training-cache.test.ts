import { expect, test } from 'vitest';
import { trainOnce } from './training-cache.ts';

test('a training is reused only while everything that it depends on is the same', async () => {
  let trainings = 0;
  const learner = { train: async () => ({ model: `model ${++trainings}` }) };
  const values = Float64Array.of(1, 2, 3);
  const train = async ({ params = {}, history = {}, by = learner, ...rest } = {}) => {
    const histories = [{ values, stepMs: 1, originMs: 0, ...history }];
    return (await trainOnce(by, params, { histories, steps: [1], seed: 1, files: {}, ...rest })).model;
  };
  expect([await train(), await train()]).toEqual(['model 1', 'model 1']);

  const changes = [
    { seed: 2 },
    { steps: [2] },
    { params: { depth: 3 } },
    { history: { originMs: 5 } },
    { by: { ...learner } },
  ];
  for (const change of changes) await train(change);
  // A run writes over its last value when the step ends.
  values[2] = 4;
  await train();
  expect(trainings).toBe(2 + changes.length);
});
