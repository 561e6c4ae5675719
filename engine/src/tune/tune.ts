import { InputError, SECOND_MS } from '@cloudtick/kernel';
import {
  checkFolder,
  FORMAT_VERSION,
  formatShare,
  type Page,
  REPORT_FILE,
  renderHtml,
  SUMMARY_FILE,
  writeFolder,
} from '@cloudtick/results';
import { formatDuration, type ScenarioSource } from '@cloudtick/scenario';
import { type Runner, type RunnerOptions, withRunner } from '../experiments/index.ts';
import { FileCache } from '../prepare/files.ts';
import type { Setting } from './axes.ts';
import { MANIFEST_FILES, tunedManifests } from './manifest.ts';
import { tuningPage } from './page.ts';
import { bestOf, frontierOf, search } from './search.ts';
import { isFrozen, planSearch, presentValues, readSubject, type Subject, withSetting } from './subject.ts';
import type { ServiceSummary, Tried, Tuning } from './tuning.ts';

export interface TuneOptions extends Omit<RunnerOptions, 'onProgress'> {
  /** The overloaded share to keep to. By default 0.01. */
  maxOverload?: number;
  /** Which one to tune, where there are several. */
  service?: string;
  /** The most settings to try. By default 200. */
  trials?: number;
  /** The share of the data to search on. By default 0.7. */
  split?: number;
  /** The folder to write, if any. */
  out?: string;
  onProgress?(share: number): void;
}

export interface TuneResult {
  summary: Tuning;
  page: Page;
  /** By file name: the tuned HorizontalPodAutoscaler or ScaledObject, and then the same with its workload. */
  manifests: Record<string, string>;
}

type Plan = ReturnType<typeof planSearch> & { splitMs: number; maxOverload: number; budget: number };

/** Searches a scaler's settings on the earlier part of the data, and reports them on the later part. */
export async function tune(scenario: ScenarioSource, options: TuneOptions = {}): Promise<TuneResult> {
  const { maxOverload = 0.01, trials: budget = 200, split = 0.7, out, catalog, cache = new FileCache() } = options;
  if (!(maxOverload >= 0 && maxOverload < 1))
    throw new InputError('--max-overload', 'is a share below 1, so write 1% as 0.01');
  if (!(split >= 0.1 && split <= 0.95)) throw new InputError('--split', 'is a share from 0.1 to 0.95');
  if (!(Number.isInteger(budget) && budget >= 1)) throw new InputError('--trials', 'is a whole number above 0');
  if (out !== undefined) await checkFolder(out, [SUMMARY_FILE, REPORT_FILE, ...Object.values(MANIFEST_FILES)]);

  const read = (source: ScenarioSource) => readSubject(source, options.service, { catalog, cache });
  let subject = await read(scenario);
  // Whoever names no policy has come for a manifest.
  if (!scenario.has(['services', subject.index, 'scaler', 'policy']) && !hasOwnParams(subject)) {
    subject = await read(withSetting(subject, scenario, { 'scaler.policy': 'hpa' }));
  }
  const fromMs = subject.run.setup.spec.scenario.measureFrom;
  const splitMs = fromMs + Math.ceil((split * (subject.target.endMs - fromMs)) / SECOND_MS) * SECOND_MS;
  if (splitMs >= subject.target.endMs) throw new InputError(scenario.name, 'is too short to split in two');
  const plan = { ...planSearch(subject, splitMs, maxOverload), splitMs, maxOverload, budget };

  let runs = 0;
  const onProgress = () => options.onProgress?.(Math.min(1, ++runs / (budget + 5)));
  const { earlier, later } = await withRunner({ ...options, cache, onProgress }, async (runner) => {
    const earlier = await searchEarlier(runner, subject, plan);
    return { earlier, later: await reportLater(runner, subject, plan, earlier.tuned.settings) };
  });

  const { settings } = earlier.tuned;
  const tuned = await read(withSetting(subject, subject.source, settings));
  const figures = Object.fromEntries(
    Object.entries(later).map(([name, { summary }]) => [name, summary.services[subject.index]]),
  );
  const { frontier, trials, ...searched } = earlier;
  const summary: Tuning = {
    formatVersion: FORMAT_VERSION,
    service: subject.service.name,
    policy: subject.policy,
    maxOverload,
    splitSeconds: splitMs / SECOND_MS,
    endSeconds: subject.target.endMs / SECOND_MS,
    settings,
    present: presentValues(subject, Object.keys(settings)),
    earlier: { ...searched, keepsLimit: earlier.tuned.overloadedShare <= maxOverload },
    later: {
      ...(figures as Omit<Tuning['later'], 'keepsLimit'>),
      keepsLimit: figures.tuned.overloadedShare <= maxOverload,
    },
    warnings: warningsOf(subject, plan, earlier.tuned, figures.tuned),
    frontier,
    trials,
    ...(await subject.run.describe()).provenance,
  };
  const manifests = await tunedManifests(tuned);
  const page = tuningPage(summary, later);
  if (out !== undefined) {
    await writeFolder(out, {
      [SUMMARY_FILE]: `${JSON.stringify(summary, null, 2)}\n`,
      [REPORT_FILE]: await renderHtml(page),
      ...manifests,
      ...later.tuned.attachments,
    });
  }
  return { summary, page, manifests };
}

function hasOwnParams({ source, index, params }: Subject): boolean {
  return Object.keys(params).some((key) => source.has(['services', index, 'scaler', key]));
}

async function searchEarlier(runner: Runner, subject: Subject, { axes, always, splitMs, maxOverload, budget }: Plan) {
  const source = subject.source.with('duration', formatDuration(splitMs), 'tune');
  const tryOut = async (all: Setting[]) => {
    const summaries = await runner.summaries(all.map((settings) => withSetting(subject, source, settings)));
    return summaries.map(({ services: { [subject.index]: service } }, at) => ({
      settings: all[at],
      cost: service.replicaHours,
      overload: service.overloadedShare,
    }));
  };
  const [present] = await tryOut([{}]);
  const trials: (typeof present)[] = [];
  await search(
    axes.map(({ length }) => length),
    maxOverload,
    budget,
    async (points) => {
      const outcomes = await tryOut(
        points.map((point) => Object.assign({}, ...point.map((at, axis) => axes[axis][at]), always)),
      );
      trials.push(...outcomes);
      return outcomes;
    },
  );
  const tried = ({ settings, cost, overload }: typeof present): Tried => ({
    settings,
    replicaHours: cost,
    overloadedShare: overload,
  });
  return {
    present: tried(present),
    tuned: tried(bestOf(isFrozen(subject) ? trials : [present, ...trials], maxOverload)),
    frontier: frontierOf(trials).map(tried),
    trials: trials.map(tried),
  };
}

/** Each runs from the start, so that it comes to the later part with its history. */
async function reportLater(
  runner: Runner,
  subject: Subject,
  { always, least, splitMs, maxOverload }: Plan,
  settings: Setting,
) {
  const source = subject.source.with('measureFrom', formatDuration(splitMs), 'tune');
  const { manifest } = subject.service.scaler;
  const under = (scaler: object) =>
    withSetting(subject, source, { ...always, 'replicas.min': least }).with(
      `services.${subject.index}.scaler`,
      manifest ? { ...scaler, manifest } : scaler,
      'tune',
    );
  const isWorthPredicting = subject.policy !== 'predictive' && maxOverload > 0;
  // The slowest goes first, so that the others fill the cores beside it.
  const sources = {
    ...(isWorthPredicting && { predictive: under({ policy: 'predictive', risk: Math.min(0.5, maxOverload) }) }),
    present: source,
    tuned: withSetting(subject, source, settings),
    clairvoyant: under({ policy: 'clairvoyant' }),
  };
  const results = await runner.results(Object.values(sources));
  return Object.fromEntries(Object.keys(sources).map((name, at) => [name, results[at]]));
}

function warningsOf(
  subject: Subject,
  { maxOverload, isCappedByMaximum }: Plan,
  earlier: Tried,
  later: ServiceSummary,
): string[] {
  const { demand, target } = subject;
  const limit = formatShare(maxOverload);
  return [
    earlier.overloadedShare > maxOverload &&
      `No setting keeps the limit of ${limit} on the earlier part. These come closest, at ${formatShare(earlier.overloadedShare)}.`,
    isCappedByMaximum && `Demand is above what the maximum of ${target.max} replicas can serve. Raise replicas.max.`,
    later.overloadedShare > maxOverload &&
      `The later part misses the limit: ${formatShare(later.overloadedShare)} is overloaded, against ${limit}. For a margin, tune to a lower limit.`,
    demand.stepMs > target.startupMs &&
      `The samples are ${formatDuration(demand.stepMs)} apart, which is coarser than the start-up time of ${formatDuration(target.startupMs)}. They hide bursts, so real overload may be higher. Export the data at a finer step.`,
    Number(earlier.settings['scaler.target']) > 1 &&
      'The target is above 100% of the CPU request. It counts on pods using up to their summed limits, which a busy node does not grant, and one container cannot borrow the limit of another. To count on less, set replica.cpuLimit.',
    isFrozen(subject) &&
      'The present target is frozen by saturation: replicas at their limit still look within tolerance, so it never scales up.',
  ].filter((warning) => warning !== false);
}
