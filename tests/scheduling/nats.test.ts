import { runScenario } from '@cloudtick/engine';
import { schedulers } from '@cloudtick/scheduler';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startCluster } from '../support/cluster.ts';
import { sourceOf } from '../support/simulate.ts';
import { randomCase } from './random-case.ts';

let cluster;

beforeAll(async () => {
  cluster = await startCluster();
  await cluster.addAll(['coordinator', 'datacenter', 'scheduler', 'scaler']);
});
afterAll(() => cluster?.stop());

test.each(schedulers.map(({ name }, at) => [name, at]))('%s gives the same result over NATS', async (policy, at) => {
  for (const seed of [1000 + at, 2000 + at]) {
    const source = sourceOf(...randomCase(seed, policy, 40));
    const { summary } = await runScenario(source, { nats: cluster.url });
    expect(summary, `seed ${seed}`).toEqual((await runScenario(source)).summary);
  }
});
