import { SECOND_MS } from '@cloudtick/kernel';
import type { Tasks } from '@cloudtick/protocol';
import { formatNumber, formatSeconds } from '@cloudtick/results';
import type { TraceOptions } from '@cloudtick/scenario';
import { isoTime, jobOpeners, readTrace } from '@cloudtick/workload';
import { LoadCurve } from '@cloudtick/workload/generator';
import { type Findings, PLOT_POINTS, plot } from './findings.ts';

export async function inspectJobs(file: string, options: TraceOptions): Promise<Findings> {
  const trace = await readTrace(file, options);
  const { tasks, dependencies, originMs } = trace;
  const sums = sumsOf(tasks);
  const totals = {
    jobs: jobOpeners(tasks).reduce((sum, opens) => sum + opens, 0),
    tasks: tasks.count,
    instances: sums.instances,
    dependencies: dependencies?.count ?? 0,
    coreSeconds: trace.coreSeconds ?? sums.coreMs / SECOND_MS,
    widestCores: sums.widestCores,
    meanRuntimeSeconds: sums.runtimeMs / tasks.count / SECOND_MS,
    firstSubmitSeconds: tasks.submitMs[0] / SECOND_MS,
    lastSubmitSeconds: tasks.submitMs[tasks.count - 1] / SECOND_MS,
    start: originMs === undefined ? null : isoTime(originMs),
  };
  const facts: Findings['facts'] = [
    ['Jobs', formatNumber(totals.jobs)],
    ['Tasks', formatNumber(totals.tasks)],
    ['Instances', formatNumber(totals.instances)],
    ['Dependencies', formatNumber(totals.dependencies)],
    ['Core-seconds', formatNumber(totals.coreSeconds)],
    ['Widest task', `${formatNumber(totals.widestCores)} cores`],
    ['Mean run time', formatSeconds(totals.meanRuntimeSeconds)],
    ['Submitted', `from ${formatSeconds(totals.firstSubmitSeconds)} to ${formatSeconds(totals.lastSubmitSeconds)}`],
  ];
  if (totals.start) facts.push(['Time 0', totals.start]);
  const load = plot(
    'Cores asked for, if nothing waited',
    'cores',
    coresOverTime(tasks, sums.endMs),
    sums.endMs,
    originMs,
  );
  return { format: trace.format, units: trace.units, totals, facts, sections: [load], remarks: trace };
}

function sumsOf({ count, submitMs, runtimeMs, cpuMillis, instances }: Tasks) {
  const sums = { instances: 0, coreMs: 0, runtimeMs: 0, widestCores: 0, endMs: 1 };
  for (let row = 0; row < count; row++) {
    const copies = instances?.[row] ?? 1;
    sums.instances += copies;
    sums.coreMs += (copies * cpuMillis[row] * runtimeMs[row]) / 1000;
    sums.runtimeMs += runtimeMs[row];
    sums.widestCores = Math.max(sums.widestCores, cpuMillis[row] / 1000);
    sums.endMs = Math.max(sums.endMs, submitMs[row] + runtimeMs[row]);
  }
  return sums;
}

/** The mean in each of the plot's steps. */
function coresOverTime({ count, submitMs, runtimeMs, cpuMillis, instances }: Tasks, endMs: number): number[] {
  const curve = new LoadCurve(PLOT_POINTS, endMs / PLOT_POINTS);
  for (let row = 0; row < count; row++)
    curve.add(submitMs[row], submitMs[row] + runtimeMs[row], ((instances?.[row] ?? 1) * cpuMillis[row]) / 1000);
  return Array.from(curve.means());
}
