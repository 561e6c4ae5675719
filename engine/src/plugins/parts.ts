import { InputError } from '@cloudtick/kernel';
import * as z from 'zod';
import type { Catalog } from '../catalog.ts';

/** What one plug-in adds to the catalog. */
export type PluginParts = Partial<Omit<Catalog, 'plugins'>>;

/** The names that a plug-in may export, each with the catalog's list that it joins. */
export const EXPORTS = {
  scheduler: 'schedulers',
  placement: 'placements',
  scaler: 'scalers',
  forecaster: 'forecasters',
} as const;

const EXAMPLE = "For example: export const scheduler = { name: 'mine', create(params, context) { ... } };";

/** The definitions among a module's exports, checked and with their optional fields filled in. */
export function partsOf(exported: Record<string, unknown>, file: string): PluginParts {
  // Node shows what a CommonJS file exports as its default export.
  const offered: Record<string, unknown> = { ...(exported.default as object), ...exported };
  const parts = Object.entries(EXPORTS)
    .filter(([kind]) => offered[kind] !== undefined)
    .map(([kind, list]) => [list, [offered[kind]].flat().map((each) => completed(each, kind, file))]);
  if (parts.length === 0) throw new InputError(file, 'exports no scheduler, placement, scaler or forecaster', EXAMPLE);
  return Object.fromEntries(parts);
}

function completed(definition: unknown, kind: string, file: string): object {
  const { name, description = `From ${file}.`, params = {}, create } = Object(definition);
  if (typeof name !== 'string' || !/^\w[\w.-]*$/.test(name)) {
    throw new InputError(file, `its ${kind} needs a name of letters, digits, dots and hyphens`, EXAMPLE);
  }
  if (typeof create !== 'function') throw new InputError(file, `its ${kind} "${name}" has no create function`, EXAMPLE);
  if (params instanceof z.ZodType && !(params instanceof z.ZodObject)) {
    throw new InputError(file, `the params of "${name}" are not an object schema`, 'Use z.strictObject({ ... }).');
  }
  return { ...(definition as object), description, params: params instanceof z.ZodObject ? params : schemaOf(params) };
}

/** Parameters given as plain defaults take values of the same type. */
function schemaOf(defaults: object): z.ZodObject {
  const types: Record<string, z.ZodType> = { number: z.number(), string: z.string(), boolean: z.boolean() };
  const fields = Object.entries(defaults).map(([key, value]) => [key, (types[typeof value] ?? z.any()).default(value)]);
  return z.strictObject(Object.fromEntries(fields));
}
