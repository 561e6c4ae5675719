import { expect, test } from 'vitest';
import { scale } from './service.ts';

test("SPEC's elasticity metrics compare the ready replicas with those needed", async () => {
  const { figures } = await scale([20, 50, 10, 20], { scaler: { policy: 'static' } });
  expect(figures.elasticity).toEqual({
    underAccuracy: 0.75,
    overAccuracy: 0.25,
    underTimeShare: 0.25,
    overTimeShare: 0.25,
    jitterPerMinute: -2,
  });
});

test('the worst overloads are listed with their times', async () => {
  const { figures } = await scale([10, 20, 10, 20, 40, 10], { scaler: { policy: 'static' } });
  expect(figures.worstOverloads).toMatchObject([
    { startSeconds: 180, seconds: 120, requests: 3600, leastCovered: 0.25 },
    { startSeconds: 60, seconds: 60, requests: 1200, leastCovered: 0.5 },
  ]);
});

test('a replica is paid for while it terminates', async () => {
  const hoursWith = async (shutdown) =>
    (
      await scale([50, 10, 10], {
        scaler: { policy: 'clairvoyant' },
        replica: { capacity: 10, startup: '0s', shutdown },
      })
    ).figures.replicaHours;
  expect(3600 * ((await hoursWith('45s')) - (await hoursWith('0s')))).toBeCloseTo(4 * 45);
});
