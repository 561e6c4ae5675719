import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { workloadSections } from '@cloudtick/engine/workloads';
import { SECOND_MS } from '@cloudtick/kernel';
import type { Instances } from '@cloudtick/protocol';
import { datacenterReports, RUN_FILES, readRunFolder, runPage, type Section, type Summary } from '@cloudtick/results';
import { datacenterCharts, forecastCharts, originOf, scalingEvents, serviceCharts } from '@cloudtick/results/charts';
import type { Workload } from '@cloudtick/workload';
import type { View } from '../answers.ts';
import type { ViewRequest } from '../requests.ts';
import type { Workspace } from '../workspace.ts';
import { runHeadlines } from './headlines.ts';
import { forLastFolder } from './last-folder.ts';
import { PAGE_FILE } from './messages.ts';
import { replay } from './replay.ts';
import { durationHistograms, ganttChart } from './schedule.ts';
import { thinned } from './thinning.ts';
import type { TaskContext } from './web.worker.ts';

const HURRY_MS = 300;

export const readRun = forLastFolder(async (folder, workspace: Workspace) => {
  // Any of them could be a link that leads out of the workspace.
  for (const name of RUN_FILES) workspace.resolve(folder, name);
  return readRunFolder(folder);
});

export async function view(request: ViewRequest & { folder: string }, context: TaskContext): Promise<View> {
  const { folder, tab, start, end } = request;
  const pageFile = context.workspace.resolve(join(folder, PAGE_FILE));
  if (existsSync(pageFile)) return thinned(JSON.parse(await readFile(pageFile, 'utf8')));

  const result = await readRun(folder, context.workspace);
  const { summary } = result;
  const page = runPage(result);
  const endMs = summary.simulatedSeconds * SECOND_MS;
  const [fromMs, toMs] = [start, end].map((percent) => (endMs * percent) / 100);
  const tabs: ViewRequest['tab'][] = ['overview'];
  const targets = scaledTargets(summary);
  if (targets.length > 0) tabs.push('scaling');
  if (result.timeline.some(({ name }) => name === 'forecast')) tabs.push('forecast');
  if (summary.jobs.submitted > 0) tabs.push('scheduling', 'workload');
  const shown = (sections: Section[], subjects?: string[]) =>
    thinned<View>({ ...page, sections, tabs, subjects, headlines: runHeadlines(summary) });
  if (tab === 'overview' || !tabs.includes(tab)) return shown(page.sections);

  const subjects = (tab === 'scaling' || tab === 'forecast' ? targets : summary.datacenters).map(({ name }) => name);
  const chosen = Math.max(0, subjects.indexOf(request.subject ?? ''));
  if (tab === 'scaling') {
    const service = targets[chosen];
    const charts = serviceCharts(result, service, scalingEvents(result, service.name, fromMs, toMs));
    return shown([{ title: `${service.name}, scaled by ${service.policy}`, charts }], subjects);
  }
  if (tab === 'forecast') {
    return shown(
      [
        { title: 'Forecast', charts: forecastCharts(result, targets[chosen]) },
        ...page.sections.filter(({ title }) => /^(Predictor|Forecast)/.test(title)),
      ],
      subjects,
    );
  }
  const overTime = datacenterCharts(result, subjects[chosen]).filter(({ unit }) => ['cores', 'tasks'].includes(unit));
  const title = `Schedule of ${subjects[chosen]}`;
  const replayed = replay(folder, result, context);
  if (request.hurry && !(await Promise.race([replayed, setTimeout(HURRY_MS)]))) {
    return { ...(tab === 'workload' ? shown([]) : shown([{ title, charts: overTime }], subjects)), isPartial: true };
  }
  const { run, outcome, withIds } = await replayed;
  if (tab === 'workload') return shown(workloadSections(await withIds(), outcome));
  const workload = run.jobs.workloads?.[chosen] as Workload;
  const instances = datacenterReports(outcome, run.setup.spec)[chosen].instances as Instances;
  const readIds = async () => (await withIds()).jobs.workloads?.[chosen].ids;
  const schedule = { readIds, instances, endMs, originMs: originOf(result, subjects[chosen]), workload };
  return shown(
    [
      { title, charts: [await ganttChart(schedule, fromMs, toMs), ...overTime] },
      { title: 'Waits and run times', charts: durationHistograms(schedule) },
    ],
    subjects,
  );
}

function scaledTargets({ services, datacenters }: Summary): { name: string; unit: string; policy: string }[] {
  const pools = datacenters.flatMap(({ pools }) => pools).filter(({ policy }) => policy !== 'static');
  return [...services, ...pools.map((pool) => ({ ...pool, unit: 'cores' }))];
}
