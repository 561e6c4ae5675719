import { InputError } from '@cloudtick/kernel';
import { checkFolder, type Page, REPORT_FILE, renderHtml, SUMMARY_FILE, writeFolder } from '@cloudtick/results';
import { hasMachines, type Scenario, type ScenarioSource } from '@cloudtick/scenario';
import { builtIns, type Catalog } from '../../catalog.ts';
import { FileCache } from '../../prepare/files.ts';
import { prepareRun } from '../../prepare/prepare.ts';
import { type RunnerOptions, withRunner } from '../runner.ts';
import { type Comparison, comparisonOf } from './comparison.ts';
import { type Contender, scalerContenders, schedulerContenders, usualScalers } from './contenders.ts';
import { offeredLoad, sizedFor } from './load.ts';
import { comparisonPage } from './page.ts';

const RUNS_FILE = 'runs.json';
const USUAL_SEEDS = 10;
const MOST_SEEDS = 10_000;

export interface CompareOptions extends Omit<RunnerOptions, 'onProgress'> {
  /** One of these two lists; the first in it is the baseline. A scenario with a manifest needs neither. */
  schedulers?: string[];
  scalers?: string[];
  /** How many, from the scenario's own on. By default 10 if the scenario has anything random, and otherwise 1. */
  seeds?: number;
  /** Resizes the datacenter so that the jobs ask for this share of it. */
  load?: number;
  /** The folder to write, if any. */
  out?: string;
  onProgress?(share: number): void;
}

/** Runs the same work and faults under several policies. */
export async function compare(
  given: ScenarioSource,
  options: CompareOptions,
): Promise<{ summary: Comparison; page: Page }> {
  const { catalog = builtIns, cache = new FileCache(), load, out, onProgress } = options;
  if (out !== undefined) await checkFolder(out, [SUMMARY_FILE, RUNS_FILE, REPORT_FILE]);
  const prepare = (source: ScenarioSource) => prepareRun(source, { catalog, cache });
  const compared = options.schedulers ? 'schedulers' : 'scalers';
  let contenders = contendersOf(given, options, catalog);
  // Faults in the scenario as it was written are reported at their lines.
  let run = await prepare(given);
  if (load !== undefined) {
    const sized = await sizedFor(load, given, run);
    contenders = contendersOf(sized, options, catalog);
    run = await prepare(sized);
  }
  const { scenario } = run.setup.spec;
  if (compared === 'schedulers' && !scenario.datacenters.some(hasMachines)) {
    throw new InputError(
      given.name,
      'has unlimited capacity, so no task waits and all schedulers are alike',
      'Give it hosts, or add --load 0.9 to size a datacenter that the jobs keep 90% busy.',
    );
  }
  const seeds = seedsOf(scenario, options.seeds);
  const under = (seed: number) => contenders.map(({ source }) => source.with('seed', seed, '--seeds'));

  let done = 0;
  const progress = () => onProgress?.(++done / (seeds.length * contenders.length));
  const [firsts, rest] = await withRunner(
    { ...options, cache, onProgress: progress },
    async (runner) =>
      [await runner.results(under(seeds[0])), await runner.summaries(seeds.slice(1).flatMap(under))] as const,
  );
  const runs = firsts.map((first, policy) => [
    first.summary,
    ...rest.filter((_, at) => at % contenders.length === policy),
  ]);
  const summary = comparisonOf(contenders, runs, { compared, seeds, load: load ? offeredLoad(run) : null });
  const page = comparisonPage(summary, firsts);
  if (out !== undefined) {
    const policies = contenders.map(({ name }, at) => ({ name, scenario: firsts[at].scenario, summaries: runs[at] }));
    await writeFolder(out, {
      [SUMMARY_FILE]: `${JSON.stringify(summary, null, 2)}\n`,
      [RUNS_FILE]: JSON.stringify({ formatVersion: summary.formatVersion, policies }),
      [REPORT_FILE]: await renderHtml(page),
      ...firsts[0].attachments,
    });
  }
  return { summary, page };
}

function contendersOf(source: ScenarioSource, { schedulers, scalers }: CompareOptions, catalog: Catalog): Contender[] {
  if (schedulers && scalers) {
    throw new InputError('--scalers', 'cannot go with --schedulers', 'To vary both, use sweep.');
  }
  const names = schedulers ?? scalers ?? usualScalers(source);
  if (!names) {
    const mend = 'For example: --schedulers fifo,easy or --scalers hpa,predictive';
    throw new InputError('compare', 'needs --schedulers, --scalers or --hpa', mend);
  }
  const flag = schedulers ? '--schedulers' : '--scalers';
  const twice = names.find((name, at) => names.indexOf(name) < at);
  if (twice) throw new InputError(flag, `"${twice}" is listed twice`, 'To vary its parameters, use sweep.');
  if (names.length < 2) throw new InputError(flag, 'needs two policies or more, with commas between them');
  return (schedulers ? schedulerContenders : scalerContenders)(source, names, catalog);
}

function seedsOf(scenario: Scenario, count = drawsAtRandom(scenario) ? USUAL_SEEDS : 1): number[] {
  if (!(Number.isInteger(count) && count >= 1 && count <= MOST_SEEDS)) {
    throw new InputError('--seeds', `must be a whole number from 1 to ${MOST_SEEDS}`);
  }
  return Array.from({ length: count }, (_, at) => scenario.seed + at);
}

/** Whether the seed decides any of the work or the faults. */
function drawsAtRandom({ jobs, services, datacenters, scheduler: { qos } }: Scenario): boolean {
  return Boolean(
    jobs?.generate ||
      jobs?.failureRate ||
      datacenters.length > 1 ||
      services.some(({ demand }) => demand.generate) ||
      datacenters.some(({ hosts, vms }) => hosts.some(({ failures }) => failures) || vms.some(({ spot }) => spot)) ||
      [qos?.tasks, qos?.nodes].some((values) => typeof values === 'object' && 'uniform' in values),
  );
}
