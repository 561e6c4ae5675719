import * as z from 'zod';

const text = z.string().max(10_000);
const names = z.array(text).max(100);
const seeds = z.int().min(1).max(10_000).optional();
/** A scenario as YAML, with paths relative to the workspace. */
export const draft = z.object({ name: z.string().min(1).max(200), text: z.string() });
export const dataFile = z.object({ path: text.min(1), reading: z.record(z.string(), z.unknown()).default({}) });

/** What the page can start. Each kind is the command of that name. */
export const workRequest = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('run'), draft }),
  z.object({ kind: z.literal('generate'), draft }),
  z.object({
    kind: z.literal('compare'),
    draft,
    of: z.enum(['scalers', 'schedulers']),
    policies: names,
    seeds,
    load: z.number().positive().optional(),
  }),
  z.object({ kind: z.literal('sweep'), draft, vary: names, seeds }),
  z.object({ kind: z.literal('tune'), draft, maxOverload: z.number().min(0).max(1) }),
  z.object({ kind: z.literal('forecast'), file: dataFile, model: text, horizon: z.int().min(1) }),
  z.object({ kind: z.literal('validate'), file: dataFile }),
]);

export const viewRequest = z.object({
  tab: z.enum(['overview', 'scaling', 'forecast', 'scheduling', 'workload']),
  /** A service, pool or datacenter; by default the first. */
  subject: text.optional(),
  /** The part of the run that is in view, in percent. Detail is cut to it. */
  start: z.coerce.number().min(0).max(100).default(0),
  end: z.coerce.number().min(0).max(100).default(100),
  /** Whether to answer with what is at hand, if the run's tasks take long to get. */
  hurry: z.stringbool().default(false),
});

export type Draft = z.output<typeof draft>;
export type DataFile = z.output<typeof dataFile>;
export type WorkRequest = z.output<typeof workRequest>;
export type ViewRequest = z.output<typeof viewRequest>;
