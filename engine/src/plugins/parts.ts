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

/** What the object that `create` returns must have. */
const METHODS: Record<string, string[]> = {
  scheduler: ['enqueue', 'schedule'],
  placement: ['open', 'update', 'close', 'find'],
  scaler: ['decide'],
  forecaster: ['forecast'],
};

const AsyncFunction = (async () => {}).constructor;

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
  return {
    ...(definition as object),
    name,
    description,
    params: schemaOf(params),
    create: (...args: unknown[]) => checked(create.apply(definition, args), kind, `${file}: "${name}"`),
  };
}

function checked(policy: Record<string, unknown> | undefined, kind: string, place: string): unknown {
  for (const method of METHODS[kind]) {
    if (typeof policy?.[method] !== 'function') {
      throw new InputError(
        place,
        `create must return an object with ${METHODS[kind].join(', ')}, but ${method} is missing`,
      );
    }
    // Nobody would wait for it, so its decisions would be lost without a word.
    if (kind !== 'forecaster' && policy[method] instanceof AsyncFunction) {
      throw new InputError(place, `${method} must not be async`);
    }
  }
  return policy;
}

/** Unknown keys are refused unless the schema says otherwise. Plain defaults take values of the same type. */
function schemaOf(params: object): z.ZodObject {
  if (params instanceof z.ZodObject) return params.def.catchall ? params : params.strict();
  const types: Record<string, z.ZodType> = { number: z.number(), string: z.string(), boolean: z.boolean() };
  const fields = Object.entries(params).map(([key, value]) => [key, (types[typeof value] ?? z.any()).default(value)]);
  return z.strictObject(Object.fromEntries(fields));
}
