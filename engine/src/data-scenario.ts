import { parse, resolve } from 'node:path';
import { InputError } from '@cloudtick/kernel';
import { ScenarioSource } from '@cloudtick/scenario';
import { holdsJobs } from '@cloudtick/workload';

/** The facts that a series alone does not give. */
export interface ServiceFacts {
  unit?: string;
  replicaCapacity?: number;
  startup?: string;
  scaler?: string;
  /** A HorizontalPodAutoscaler manifest. */
  hpa?: string;
}

const FLAGS = [
  ['unit', '--unit', 'demand.unit'],
  ['replicaCapacity', '--replica-capacity', 'replica.capacity'],
  ['startup', '--startup', 'replica.startup'],
  ['scaler', '--scaler', 'scaler.policy'],
] as const;

/** Opens a scenario file, or makes a scenario around a file of jobs or a series. */
export async function openScenario(file: string, facts: ServiceFacts = {}): Promise<ScenarioSource> {
  const base = await baseScenario(file, facts);
  return FLAGS.reduce(
    (source, [fact, flag, key]) =>
      facts[fact] === undefined ? source : source.with(`services.0.${key}`, facts[fact], flag),
    facts.hpa ? base.with('services.0.scaler', { policy: 'hpa', manifest: resolve(facts.hpa) }, '--hpa') : base,
  );
}

async function baseScenario(file: string, facts: ServiceFacts): Promise<ScenarioSource> {
  if (/\.(ya?ml|json)$/i.test(file)) return ScenarioSource.read(file);
  if (await holdsJobs(file)) return new ScenarioSource({ jobs: { trace: resolve(file) } }, file);
  if (!facts.unit || !facts.startup) {
    throw new InputError(
      file,
      'a series needs --unit and --startup, because they decide the answer',
      'For example: --unit rps --startup 2m --replica-capacity 100. Units: rps, count, counter, cores, millicores.',
    );
  }
  return new ScenarioSource({ services: [{ name: parse(file).name, demand: { series: resolve(file) } }] }, file);
}
