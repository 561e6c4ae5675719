import { simulate } from 'cloudtick';
import { expect, test } from 'vitest';
import { geometricMean, scoredSeries } from '../../bench/scaling-protocol.js';
import { dataFile } from './data.ts';

test('with no tuning, `predictive` comes near its risk and wastes well under half of what the best HPA does', async () => {
  const runs = [];
  for (const { scenario, wasteRatio } of scoredSeries(dataFile('.'))) {
    const [{ overloadedShare, replicaHours }] = (await simulate(scenario({ policy: 'predictive', risk: 0.01 }))).summary
      .services;
    runs.push({ isNear: overloadedShare >= 0.003 && overloadedShare <= 0.015, waste: wasteRatio(replicaHours) });
  }
  expect(runs.filter(({ isNear }) => !isNear).length).toBeLessThanOrEqual(runs.length / 8);
  expect(geometricMean(runs.map(({ waste }) => waste))).toBeLessThan(0.4);
}, 600_000);
