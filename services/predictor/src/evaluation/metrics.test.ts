import { expect, test } from 'vitest';
import { metricsOf } from './metrics.ts';

test('each measure on a case worked out from its definition', () => {
  // The errors are -1, 1, 0 and 2; the actual values have variance 5.
  const metrics = metricsOf(Float64Array.of(0, 2, 4, 6), Float64Array.of(1, 1, 4, 4));
  const expected = { mae: 1, mse: 1.5, rmse: Math.sqrt(1.5), r2: 0.7, evs: 0.75, mape: (50 + 0 + 100 / 3) / 3 };
  for (const [name, value] of Object.entries(expected)) expect(metrics[name], name).toBeCloseTo(value, 12);
});

test('what is undefined is null', () => {
  expect(metricsOf(Float64Array.of(0, 0), Float64Array.of(1, 1))).toEqual({
    mae: 1,
    rmse: 1,
    mse: 1,
    r2: null,
    evs: null,
    mape: null,
  });
});
