import { expect, test } from 'vitest';
import { summaryOf } from '../support/simulate.ts';
import { dataFile } from './data.ts';

test.each([
  ['one machine', [{ cpu: 100 }]],
  ['100 hosts', [{ count: 100, cpu: 1 }]],
])('easy gives the figures of an independent implementation on KTH-SP2, as %s', async (_, hosts) => {
  const trace = dataFile('jobs/swf/KTH-SP2.swf');
  const { jobs } = await summaryOf({ datacenters: [{ hosts }], jobs: { trace }, scheduler: { policy: 'easy' } });
  expect(jobs.completed).toBe(28_481);
  expect(jobs.meanWaitSeconds).toBeCloseTo(6887.7, 1);
  expect(jobs.meanBoundedSlowdown).toBeCloseTo(92.79, 2);
});
