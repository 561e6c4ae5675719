import { readFileSync } from 'node:fs';
import { simulate } from 'cloudtick';
import { expect, test } from 'vitest';
import { referenceHours } from '../../bench/hindsight.js';
import { geometricMean, LIMIT, scoredSeries } from '../../bench/scaling-protocol.js';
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

test("the benchmark's own references agree with the independent ones", () => {
  for (const { name, scenario, wasteRatio } of scoredSeries(dataFile('.'))) {
    const { measureFrom, services } = scenario({});
    const [{ demand, replica }] = services;
    const rows = readFileSync(demand.series, 'utf8')
      .trim()
      .split('\n')
      .slice(1)
      .map((line) => line.split(','));
    const stepSeconds = (Date.parse(rows[1][0]) - Date.parse(rows[0][0])) / 1000;
    const needs = rows.map(([, value]) => value / replica.capacity);
    const { clairvoyantHours, hpaHours } = referenceHours(needs, stepSeconds, Number.parseInt(measureFrom, 10), LIMIT);
    expect(wasteRatio(clairvoyantHours), name).toBeCloseTo(0, 2);
    expect(wasteRatio(hpaHours), name).toBeCloseTo(1, 1);
  }
}, 600_000);
