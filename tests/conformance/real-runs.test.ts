import { expect, test } from 'vitest';
import { cloudtickJson } from '../support/cli.ts';
import { scratch } from '../support/scratch.ts';
import { dataFile } from './data.ts';

test('a month of NASA web requests runs under the predictive scaler', async () => {
  const flags = ['--unit', 'count', '--startup', '4m', '--replica-capacity', '0.0124', '--scaler', 'predictive'];
  const { services, simulatedSeconds } = await cloudtickJson(
    ['run', dataFile('series-clean/nasa_http_requests.csv'), ...flags],
    scratch(),
  );
  expect(simulatedSeconds).toBe(8064 * 300);
  expect(services[0].requests).toBeCloseTo(8064 * 50 * 3.7066319444444447, 2);
  expect(services[0].overloadedShare).toBeLessThan(0.05);
});

test('the KTH log runs under fifo on the machine that it names', async () => {
  const { jobs, datacenters } = await cloudtickJson(['run', dataFile('jobs/swf/KTH-SP2.swf')], scratch());
  expect(jobs).toMatchObject({ submitted: 28_481, completed: 28_481 });
  expect(datacenters[0].cpuUtilisation * 100 * jobs.makespanSeconds).toBeCloseTo(2_018_529_240, 0);
});
