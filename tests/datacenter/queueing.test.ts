import { Random } from '@cloudtick/kernel';
import { expect, test } from 'vitest';
import { jobTable } from '../support/scratch.ts';
import { summaryOf } from '../support/simulate.ts';

const JOBS = 300_000;
const SERVICE_SECONDS = 100;

/** The mean wait in an M/M/c queue, by Erlang's C formula. */
function erlangWait(servers, utilisation) {
  const load = servers * utilisation;
  let blocked = 1;
  for (let server = 1; server <= servers; server++) blocked = (load * blocked) / (server + load * blocked);
  const waits = blocked / (1 - utilisation * (1 - blocked));
  return (waits * SERVICE_SECONDS) / (servers - load);
}

test.each([
  ['M/M/1', 1, 0.7, { hosts: [{ cpu: 1 }] }, 1],
  ['M/M/4 on one host', 4, 0.7, { hosts: [{ cpu: 4 }] }, 1],
  ['M/M/8 in VMs', 8, 0.75, { hosts: [{ count: 2, cpu: 4 }], vms: [{ count: 4, cpu: 2 }] }, 1],
  // By Pollaczek and Khinchine, a fixed service time halves the wait.
  ['M/D/1', 1, 0.7, { hosts: [{ cpu: 1 }] }, 0.5],
])('the mean wait in %s agrees with theory', async (name, servers, utilisation, datacenter, factor) => {
  const random = new Random(1, name);
  let seconds = 0;
  const rows = Array.from({ length: JOBS }, () => {
    seconds += random.exponential(SERVICE_SECONDS / servers / utilisation);
    return `${seconds.toFixed(3)},${factor === 1 ? random.exponential(SERVICE_SECONDS).toFixed(3) : SERVICE_SECONDS},1`;
  });
  const summary = await summaryOf(
    { datacenters: [datacenter], jobs: { trace: 'jobs.csv' } },
    { 'jobs.csv': jobTable(rows) },
  );
  const theory = factor * erlangWait(servers, utilisation);
  expect(Math.abs(summary.jobs.meanWaitSeconds / theory - 1)).toBeLessThan(0.06);
  expect(summary.datacenters[0].cpuUtilisation).toBeCloseTo(utilisation, 1);
});
