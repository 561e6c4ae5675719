import { InputError, suggest } from '@cloudtick/kernel';
import { ownKeys, type ScenarioSource, scalerBlock, schedulerBlock } from '@cloudtick/scenario';
import type * as z from 'zod';
import type { Catalog } from '../../catalog.ts';

/** The scenario under one of the policies. */
export interface Contender {
  name: string;
  source: ScenarioSource;
  /** Whether it sees the future, and so is a bound and not a choice. */
  isBound: boolean;
}

type Block = Record<string, unknown>;

/** A name is a policy, or `policy/placement`. */
export function schedulerContenders(source: ScenarioSource, names: string[], catalog: Catalog): Contender[] {
  const flag = '--schedulers';
  if (!source.has(['jobs'])) throw new InputError(flag, `${source.name} has no jobs to schedule`);
  const chosen = names.map((name) => {
    const [policy, placement] = name.split(/\/(.*)/);
    if (placement !== undefined) named(catalog.placements, placement, flag);
    return { name, definition: named(catalog.schedulers, policy, flag), placement };
  });
  // QoS is then measured under every policy, and not only under those that use it.
  const needsQos = chosen.some(({ definition }) => definition.usesQos) && !source.has(['scheduler', 'qos']);
  const base = needsQos ? source.with('scheduler.qos', {}, flag) : source;
  return chosen.map(({ name, definition, placement }) => {
    const swapped = withPolicy(base, 'scheduler', schedulerBlock, definition.name, flag);
    return { name, source: placement ? swapped.with('scheduler.placement', placement, flag) : swapped, isBound: false };
  });
}

/** A scaler is given to every service or, where there is none, to every VM pool. */
export function scalerContenders(source: ScenarioSource, names: string[], catalog: Catalog): Contender[] {
  const flag = '--scalers';
  const keys = scalerKeys(source);
  if (keys.length === 0) throw new InputError(flag, `${source.name} has no service or VM pool to scale`);
  return names.map((name) => ({
    name,
    source: keys.reduce((changed, key) => withPolicy(changed, key, scalerBlock, name, flag), source),
    isBound: named(catalog.scalers, name, flag).seesFuture === true,
  }));
}

/** For a scenario whose service scales by a manifest: that, against prediction and the bound. */
export function usualScalers(source: ScenarioSource): string[] | undefined {
  const { manifest, policy = 'hpa' } = blockAt(source, 'services.0.scaler');
  return manifest ? [...new Set([String(policy), 'predictive', 'clairvoyant'])] : undefined;
}

function scalerKeys(source: ScenarioSource): string[] {
  const listed = (key: string) => Object.keys(blockAt(source, key)).map((index) => `${key}.${index}`);
  const services = listed('services');
  const scaled = services.length > 0 ? services : listed('datacenters').flatMap((site) => listed(`${site}.vms`));
  return scaled.map((key) => `${key}.scaler`);
}

/** The block's shared keys stay. Its parameters stay only if they were written for this policy. */
function withPolicy(source: ScenarioSource, key: string, shared: z.ZodObject, policy: string, flag: string) {
  const block = blockAt(source, key);
  if (block.policy === policy) return source;
  const isItsOwn = block.policy === undefined && shared.parse({}).policy === policy;
  const dropped = isItsOwn ? [] : Object.keys(ownKeys(block, shared));
  const kept = Object.fromEntries(Object.entries(block).filter(([name]) => !dropped.includes(name)));
  return dropped.length > 0 ? source.with(key, { ...kept, policy }, flag) : source.with(`${key}.policy`, policy, flag);
}

function blockAt(source: ScenarioSource, key: string): Block {
  return key.split('.').reduce((block: Block, name) => Object(block[name]), Object(source.data));
}

function named<P extends { name: string }>(registry: readonly P[], name: string, flag: string): P {
  const found = registry.find((entry) => entry.name === name);
  if (found) return found;
  const known = registry.map((entry) => entry.name);
  throw new InputError(flag, `"${name}" is not known`, suggest(name, known));
}
