import * as z from 'zod';
import { schedulerRules } from './scheduler.ts';
import { period } from './units.ts';

// A block holds a few keys that every policy shares. The rest belong to the policy that it names,
// and are checked against that policy's own schema by the engine.

export const scalerBlock = z.looseObject({
  policy: z.string().default('threshold').describe('How the number of replicas is chosen.'),
  manifest: z
    .string()
    .min(1)
    .optional()
    .describe(
      'Kubernetes YAML with an autoscaler and its Deployment. Under any policy it gives the bounds, requests and limits that the scenario leaves out.',
    ),
});

export const schedulerBlock = z.looseObject({
  policy: z.string().default('fifo').describe('Which waiting task goes next.'),
  placement: z.string().default('first-fit').describe('Which node it goes to.'),
  interval: period.optional().describe('Schedule tasks only this often, instead of whenever one could start.'),
  ...schedulerRules.shape,
});

export const predictorBlock = z.looseObject({
  model: z.string().default('xgboost').describe('How demand is forecast.'),
  step: period.optional().describe("The forecasts' resolution. By default the series' own, but at least 1m."),
  device: z
    .enum(['cpu', 'cuda', 'webgpu', 'auto'])
    .default('cpu')
    .describe('Where ONNX models run. "auto" takes the first of cuda, webgpu and cpu that is there.'),
  retrain: period
    .optional()
    .describe('The time between trainings. By default, each time the history has grown by half.'),
  drift: z
    .number()
    .gt(1)
    .default(1.5)
    .describe('Retrain early when the recent error, relative to last-value, is this many times the usual.'),
  mostModels: z
    .int()
    .min(1)
    .default(4)
    .describe('Services beyond this many share models, which bounds the time spent training.'),
});

export type ScalerBlock = z.output<typeof scalerBlock>;

/** What every scheduler, placement, scaler and forecaster says about itself. */
export interface Policy<Params extends z.ZodObject = z.ZodObject> {
  /** One name for scenarios, logs and docs. */
  name: string;
  description: string;
  params: Params;
}

/** The keys of `block` that belong to its policy. */
export function ownKeys(block: object, shared: z.ZodObject): Record<string, unknown> {
  return Object.fromEntries(Object.entries(block).filter(([key]) => !Object.hasOwn(shared.shape, key)));
}

/** Looks up a policy whose name the engine has already checked. */
export function policyNamed<P extends { name: string }>(registry: readonly P[], name: string): P {
  const policy = registry.find((candidate) => candidate.name === name);
  if (!policy) throw new Error(`This process has no policy named "${name}". Was it given the same --plugin?`);
  return policy;
}
