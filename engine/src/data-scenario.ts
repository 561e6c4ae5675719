import { resolve } from 'node:path';
import { InputError } from '@cloudtick/kernel';
import {
  type ReadingInput,
  ScenarioSource,
  type SeriesOptions,
  seriesOptions,
  stemOf,
  type TraceOptions,
  traceOptions,
} from '@cloudtick/scenario';
import { fileKind } from '@cloudtick/workload';

/** The facts that a series alone does not give. */
export interface ServiceFacts {
  unit?: string;
  replicaCapacity?: number | string;
  startup?: string;
  scaler?: string;
  /** The manifest of a HorizontalPodAutoscaler or a KEDA ScaledObject. */
  hpa?: string;
}

const FLAGS = [
  ['unit', '--unit', 'demand.unit'],
  ['replicaCapacity', '--replica-capacity', 'replica.capacity'],
  ['startup', '--startup', 'replica.startup'],
  ['scaler', '--scaler', 'scaler.policy'],
] as const;

/** Opens a scenario file, or makes a scenario around a file of jobs or a series. */
export async function openScenario(
  file: string,
  facts: ServiceFacts = {},
  reading: ReadingInput = {},
): Promise<ScenarioSource> {
  const base = withReading(await baseScenario(file, facts, reading), reading);
  const flag = facts.hpa ? '--hpa' : FLAGS.find(([fact]) => facts[fact] !== undefined)?.[1];
  if (flag && !base.has(['services', 0])) {
    const mend = base.has(['jobs']) ? 'For jobs, choose a scheduler: --set scheduler.policy=easy' : undefined;
    throw new InputError(flag, `describes a service, and ${file} has none`, mend);
  }
  return FLAGS.reduce(
    (source, [fact, flag, key]) =>
      facts[fact] === undefined ? source : source.with(`services.0.${key}`, facts[fact], flag),
    await withScaler(base, facts),
  );
}

/** Another policy than the scenario's starts afresh, as the parameters that are there belong to the old one. */
async function withScaler(source: ScenarioSource, { scaler, hpa }: ServiceFacts): Promise<ScenarioSource> {
  if (hpa) {
    const { policyOfManifest } = await import('./manifests/manifest.ts');
    const manifest = resolve(hpa);
    return source.with('services.0.scaler', { policy: await policyOfManifest(manifest), manifest }, '--hpa');
  }
  const { services } = source.data as { services?: { scaler?: { policy?: string; manifest?: string } }[] };
  const { policy = scaler, manifest } = services?.[0]?.scaler ?? {};
  if (scaler === undefined || policy === scaler) return source;
  return source.with('services.0.scaler', manifest === undefined ? {} : { manifest }, '--scaler');
}

async function baseScenario(file: string, facts: ServiceFacts, reading: ReadingInput): Promise<ScenarioSource> {
  const kind = await fileKind(file, reading);
  if (kind === 'scenario') return ScenarioSource.read(file);
  if (kind === 'jobs') return new ScenarioSource({ jobs: { trace: resolve(file) } }, file);
  if (kind !== 'series')
    throw new InputError(file, `holds ${kind} but no work`, `Give it beside a file of jobs, with --${kind}.`);
  if (!facts.unit || !facts.startup) {
    throw new InputError(
      file,
      'a series needs --unit and --startup, because they decide the answer',
      'For example: --unit rps --startup 2m --replica-capacity 100. Units: rps, count, counter, cores, millicores, percent, utilisation.\n  If it is a table of jobs, name its columns: --map submit=Queued --map runtime=Elapsed --map cores=CPUs.',
    );
  }
  return new ScenarioSource({ services: [{ name: stemOf(file), demand: { series: resolve(file) } }] }, file);
}

/** Checks the options that were given for a file of jobs. A fault is reported at its flag. */
export function traceOptionsOf(reading: ReadingInput): TraceOptions {
  const source = flagged(new ScenarioSource({}), '', reading, 'jobs');
  return source.check(traceOptions, source.data);
}

/** The same for a series. */
export function seriesOptionsOf(reading: ReadingInput): SeriesOptions {
  const source = flagged(new ScenarioSource({}), '', reading, 'series');
  return source.check(seriesOptions, source.data);
}

/** Puts the options in the scenario's `jobs` block. */
export function withTraceOptions(source: ScenarioSource, reading: ReadingInput): ScenarioSource {
  return flagged(source, 'jobs.', reading, 'jobs');
}

/** Reading options apply to the scenario's one data file. */
function withReading(source: ScenarioSource, reading: ReadingInput): ScenarioSource {
  const [key] = Object.keys(reading);
  if (key === undefined) return source;
  const hasJobs = source.has(['jobs', 'trace']) || source.has(['jobs', 'generate', 'like']);
  if (hasJobs === source.has(['services', 0]) || source.has(['services', 1])) {
    throw new InputError(
      flagOf(key),
      `needs one data file, and ${source.name} does not name just one`,
      `Use --set, as in --set services.0.demand.${key}=...`,
    );
  }
  return hasJobs ? withTraceOptions(source, reading) : flagged(source, 'services.0.demand.', reading, 'series');
}

function flagged(
  source: ScenarioSource,
  prefix: string,
  reading: ReadingInput,
  kind: 'jobs' | 'series',
): ScenarioSource {
  return Object.entries(reading).reduce((changed, [key, value]) => {
    if (!(key in (kind === 'jobs' ? traceOptions : seriesOptions).shape))
      throw new InputError(flagOf(key), `does not apply to ${kind === 'jobs' ? 'a file of jobs' : 'a series'}`);
    const isPath = key === 'nodes' || key === 'fragments';
    return changed.with(prefix + key, isPath ? resolve(String(value)) : value, flagOf(key));
  }, source);
}

/** The flag that sets an option. */
export function flagOf(key: string): string {
  return (
    { labels: '--label', columns: '--map' }[key] ?? `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`
  );
}
