import * as z from 'zod';
import { datacenter } from './datacenter.ts';
import { jobs } from './jobs.ts';
import { LIMITS } from './limits.ts';
import { predictorBlock, schedulerBlock } from './policy.ts';
import { service } from './service.ts';
import { duration, period } from './units.ts';

export const SCENARIO_VERSION = 1;

function namedList<Item extends z.ZodType<{ name: string }>>(item: Item, limit: number) {
  return z
    .array(item)
    .max(limit, `is past the limit of ${limit} entries`)
    .superRefine((items, context) => {
      const seen = new Set<string>();
      for (const [index, { name }] of items.entries()) {
        if (seen.has(name)) {
          context.addIssue({
            code: 'custom',
            path: [index, 'name'],
            message: `"${name}" is used twice\nGive each its own name.`,
          });
        }
        seen.add(name);
      }
    });
}

export const scenarioSchema = z
  .strictObject({
    version: z
      .literal(SCENARIO_VERSION, `this Cloudtick reads scenario version ${SCENARIO_VERSION}`)
      .default(SCENARIO_VERSION),
    seed: z.int().min(0).default(1).describe('Decides everything that is random.'),
    tick: period.prefault('30s').describe('The control period of policies that have none of their own.'),
    measureFrom: duration.prefault('0s').describe('Service figures cover the run from here on.'),
    duration: period.optional().describe('By default, until the work ends.'),
    datacenters: namedList(datacenter, LIMITS.datacenters)
      .default([])
      .describe('By default, the machine that a trace names, or else as much capacity as is asked for.'),
    jobs: jobs.optional(),
    scheduler: schedulerBlock.prefault({}),
    services: namedList(service, LIMITS.services).default([]),
    predictor: predictorBlock.prefault({}),
  })
  .refine((scenario) => scenario.jobs || scenario.services.length > 0, {
    message: 'there is no work to simulate; add "jobs" or "services"',
  })
  .refine(
    ({ datacenters }) =>
      datacenters.flatMap(({ hosts }) => hosts).reduce((sum, { count }) => sum + count, 0) <= LIMITS.hosts,
    { path: ['datacenters'], message: `is past the limit of ${LIMITS.hosts} hosts` },
  );

/** A scenario as it is written. */
export type ScenarioInput = z.input<typeof scenarioSchema>;
/** A checked scenario with its defaults: durations in ms, CPU and GPU in thousandths, sizes in MiB. */
export type Scenario = z.output<typeof scenarioSchema>;
