import { describe, expect, test } from 'vitest';
import { seriesTable } from '../support/scratch.ts';
import { scale } from './service.ts';

const _cpu = { demand: { series: 'load.csv', unit: 'cores' }, replica: { cpu: 1, startup: '0s' } };

describe('demand', () => {
  const requestsOf = async (demand, files, replica = { cpu: '500m' }) =>
    (await scale([], { demand, replica, scaler: { policy: 'static' } }, files)).figures.requests;

  test('an average utilisation is multiplied by the replicas of its time', async () => {
    const files = { 'both.csv': 'time,cpu,pods\n60,50,4\n120,80,10\n', 'pods.csv': 'time,value\n0,1\n30,4\n90,10\n' };
    const average = { series: 'both.csv', column: 'cpu', unit: 'percent' };
    expect(await requestsOf({ ...average, replicas: { column: 'pods' } }, files)).toBeCloseTo(300);
    expect(await requestsOf({ ...average, replicas: { series: 'pods.csv' } }, files)).toBeCloseTo(300);
    expect(await requestsOf({ ...average, replicas: 2 }, files)).toBeCloseTo(78);
    await expect(requestsOf(average, files)).rejects.toThrow(/demand.replicas: is required/);
    await expect(requestsOf({ ...average, unit: 'utilisation', replicas: 2 }, files)).rejects.toThrow(/percent/);
  });

  test.each([
    ['rps', [2, 2], 240],
    ['count', [120, 120], 240],
    ['counter', [1000, 1120, 120], 240],
    ['cores', [2, 2], 240],
    ['millicores', [2000, 2000], 240],
  ])('%s', async (unit, values, total) => {
    expect(await requestsOf({ series: 'in.csv', unit }, { 'in.csv': seriesTable(values) })).toBeCloseTo(total);
  });

  test('may be synthetic', async () => {
    const generate = { mean: 10, duration: '1h', daily: 0, weekly: 0, noise: 0 };
    expect(await requestsOf({ generate })).toBeCloseTo(36_000);
  });
});
