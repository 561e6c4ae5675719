import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runScenario, traceOptionsOf } from '@cloudtick/engine';
import { compare } from '@cloudtick/engine/experiments';
import { forecast } from '@cloudtick/engine/forecast';
import { parseAxis, sweep } from '@cloudtick/engine/sweep';
import { tune } from '@cloudtick/engine/tune';
import {
  type GeneratedFile,
  generateFile,
  simulateInstances,
  validateFile,
  workloadSections,
  writeReport,
} from '@cloudtick/engine/workloads';
import type { Page } from '@cloudtick/results';
import type { View } from '../answers.ts';
import { WORKLOAD_FILE } from '../command-line.ts';
import type { WorkRequest } from '../requests.ts';
import { RUNS } from '../workspace.ts';
import { tuningHeadlines, workloadHeadlines } from './headlines.ts';
import { confined } from './inputs.ts';
import { liveCharts } from './live.ts';
import { PAGE_FILE } from './messages.ts';
import type { TaskContext } from './web.worker.ts';

/** Has the engine's code loaded and compiled while the user is still choosing what to run. */
export async function warmUp(_: object, { workspace }: TaskContext): Promise<void> {
  // V8 ties what it compiles to a run's own objects until it has seen more than one run, so two tiny ones go first.
  for (const jobs of [20, 20, 2000]) {
    const text = `jobs: { generate: { jobs: ${jobs} } }`;
    const { run, outcome } = await simulateInstances(workspace.source({ name: 'warm-up', text }));
    workloadSections(run, outcome);
  }
}

/** Does what the command of the same name does, into the folder `id`. */
export async function perform({ request, id }: { request: WorkRequest; id: string }, context: TaskContext) {
  const { workspace, catalog, steering, setup } = context;
  const out = workspace.resolve(RUNS, id);
  if (request.kind === 'run') {
    const describe = liveCharts();
    await runScenario(workspace.source(request.draft), {
      out,
      catalog,
      nats: setup.nats,
      signal: steering.signal,
      onProgress: (progress) => steering.report(() => describe(progress)),
    });
  } else {
    const { page } = await study(request, out, context);
    await writeFile(join(out, PAGE_FILE), JSON.stringify(page));
  }
}

async function study(
  request: Exclude<WorkRequest, { kind: 'run' }>,
  out: string,
  context: TaskContext,
): Promise<{ page: View }> {
  const { workspace, catalog, steering } = context;
  const onProgress = (done: number, total = 1) => void steering.report(() => ({ share: done / total }));
  const options = { out, catalog, signal: steering.signal, onProgress };
  const reported = <Made extends { summary: object; page: Page }>(made: Made) =>
    writeReport(out, made).then(() => made);
  switch (request.kind) {
    case 'forecast': {
      const { file, reading } = await confined(request.file, workspace);
      return forecast(file, { ...options, models: [request.model], horizon: request.horizon, reading });
    }
    case 'generate': {
      const made = await generateFile(workspace.source(request.draft), {
        ...options,
        out: join(out, WORKLOAD_FILE),
        figures: true,
        onFigures: (early) => steering.send({ view: workloadView(early) }),
      });
      return { page: workloadView(await reported(made)) };
    }
    case 'validate': {
      const { file, reading } = await confined(request.file, workspace);
      return reported(await validateFile(file, { reading: traceOptionsOf(reading), figures: true }));
    }
    case 'compare': {
      const { draft, of, policies, seeds, load } = request;
      return compare(workspace.source(draft), { ...options, [of]: policies, seeds, load });
    }
    case 'sweep': {
      const { draft, vary, seeds } = request;
      return sweep(workspace.source(draft), { ...options, vary: vary.map(parseAxis), seeds, nats: context.setup.nats });
    }
    case 'tune': {
      const { summary, page } = await tune(workspace.source(request.draft), {
        ...options,
        maxOverload: request.maxOverload,
      });
      return { page: { ...page, headlines: tuningHeadlines(summary) } };
    }
  }
}

/** The headlines say what the section on the workload would. */
function workloadView({ summary, page }: GeneratedFile): View {
  const sections = page.sections.filter(({ title }) => title !== 'Workload');
  return { ...page, sections, headlines: workloadHeadlines(summary) };
}
