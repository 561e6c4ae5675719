import { simulateInstances } from '@cloudtick/engine/workloads';
import { runTable } from '../../engine/src/workloads/run-table.ts';
import { jobTable } from '../support/scratch.ts';
import { sourceOf } from '../support/simulate.ts';

/** Runs jobs (`submit_s,runtime_s,cores`) in one datacenter. Returns the result, and the instances' rows. */
export async function runJobs(datacenter, jobs, { head, files, ...scenario } = {}) {
  const source = sourceOf(
    { datacenters: [datacenter], ...scenario, jobs: { trace: 'jobs.csv', ...scenario.jobs } },
    { 'jobs.csv': jobTable(jobs, head), ...files },
  );
  const { run, outcome } = await simulateInstances(source);
  const result = await run.resultOf(outcome);
  const table = runTable(run, outcome);
  const label = ({ labels, code }, row) => labels[code(row)];
  const rows = Array.from({ length: table.count }, (_, row) => ({
    id: Number(label(table.task, row)),
    status: label(table.status, row),
    vm: label(table.vm, row),
    host: label(table.host, row),
    start: table.startMs(row) / 1000,
    end: table.endMs(row) / 1000,
    energyKwh: table.log.energyKwh?.[row],
    cost: table.log.cost?.[row],
  }));
  const [site] = result.summary.datacenters;
  return { ...result, rows, site, pool: site.pools[0], times: rows.map(({ start, end }) => [start, end]) };
}
