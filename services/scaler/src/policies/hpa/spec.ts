import { amount, duration, share } from '@cloudtick/scenario';
import * as z from 'zod';
import { metricName } from '../../signals.ts';

const ratePolicy = z.strictObject({
  type: z.enum(['Pods', 'Percent']),
  value: z.int().positive(),
  periodSeconds: z.int().positive().max(1800),
});

const scalingRules = z.strictObject({
  stabilizationWindowSeconds: z.int().min(0).max(3600).optional(),
  selectPolicy: z.enum(['Max', 'Min', 'Disabled']).optional(),
  policies: z.array(ratePolicy).min(1).optional(),
  tolerance: z.union([z.literal([0, '0']), amount], 'expected a share such as 0.05').optional(),
});

/** As in a manifest. */
export const behavior = z.strictObject({ scaleUp: scalingRules.optional(), scaleDown: scalingRules.optional() });

export const hpaMetric = z.strictObject({
  metric: metricName,
  type: z
    .enum(['Utilization', 'AverageValue', 'Value'])
    .describe('Whether the target is a percentage, an amount for each replica, or an amount for the whole.'),
  target: amount.describe('The level to hold it at.'),
  external: z.boolean().optional().describe('It is measured outside the pods, like an External or Object metric.'),
});

const window = duration.refine((ms) => ms <= 3_600_000 && ms % 1000 === 0, 'must be whole seconds, and 1h at most');

/** None has a default, so that what is left out can come from a manifest. */
export const hpaShape = {
  target: z
    .number()
    .min(0.01)
    .max(10, 'is a share, so write 70% as 0.7')
    .optional()
    .describe("The utilisation to hold: 0.7 without a manifest. With one, it replaces the load metric's target."),
  scaleDownWindow: window.optional().describe('The stabilisation window for scaling down; Kubernetes has 5m.'),
  scaleUpWindow: window.optional().describe('The stabilisation window for scaling up; Kubernetes has none.'),
  tolerance: share.optional().describe("The controller's tolerance; Kubernetes has 0.1."),
  metrics: z
    .array(hpaMetric)
    .min(1)
    .max(32)
    .optional()
    .describe("What it scales on. By default the manifest's, or demand."),
  behavior: behavior.optional().describe('The `behavior` block of a manifest.'),
};

export type HpaParams = z.output<z.ZodObject<typeof hpaShape>>;
export type HpaMetric = z.output<typeof hpaMetric>;
export type Behavior = z.output<typeof behavior>;
export type RatePolicy = z.output<typeof ratePolicy>;
