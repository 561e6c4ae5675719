import { prepareRun, runInProcess } from '@cloudtick/engine';
import { InstanceStatus } from '@cloudtick/protocol';
import { datacenterReports } from '@cloudtick/results';
import { jobTable } from '../support/scratch.ts';
import { sourceOf } from '../support/simulate.ts';

/** Runs a scenario, and lists each stretch that an instance ran or was meant to, with times in seconds. */
export async function stretchesOf(source) {
  const run = await prepareRun(source, { instances: true });
  const outcome = await runInProcess(run);
  const [{ instances: log }] = datacenterReports(outcome, run.setup.spec);
  const stretches = Array.from({ length: log.count }, (_, row) => ({
    task: log.task[row],
    node: log.node[row],
    start: log.startMs[row] / 1000,
    end: log.endMs[row] / 1000,
    completed: log.status[row] === InstanceStatus.COMPLETED,
  }));
  return { run, stretches, summary: (await run.resultOf(outcome)).summary };
}

/** Schedules the rows of a job table, which must be in order of submission. Times and nodes are by row. */
export async function schedule(scheduler, hosts, rows, head, more = {}) {
  const scenario = { datacenters: [{ hosts }], scheduler, ...more, jobs: { trace: 'jobs.csv', ...more.jobs } };
  const { stretches, summary } = await stretchesOf(sourceOf(scenario, { 'jobs.csv': jobTable(rows, head) }));
  const last = rows.map((_, task) => stretches.find((stretch) => stretch.task === task && stretch.completed));
  const listed = (key) => last.map((stretch) => stretch?.[key] ?? null);
  return { starts: listed('start'), ends: listed('end'), nodes: listed('node'), summary };
}
