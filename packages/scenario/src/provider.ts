import * as z from 'zod';
import { LIMITS } from './limits.ts';
import { duration, period } from './units.ts';

export const httpUrl = z.url({ protocol: /^https?$/, error: 'expected a URL that starts with http:// or https://' });

const step = z.union([z.int().min(1).max(LIMITS.replicas), z.string().regex(/^[1-9]\d{0,3}%$/)], {
  error: 'expected a number of replicas, or a share such as 25%',
});

const shared = {
  stepUp: step.default('100%').describe('The most to add in one tick: a count, or a share that allows at least 4.'),
  stepDown: step.default('25%').describe('The most to remove in one tick: a count, or a share that allows at least 1.'),
  settle: duration
    .optional()
    .describe("No scale-in for this long after a start, a gap in demand or another's change. By default 10 ticks."),
  staleAfter: period
    .optional()
    .describe('Demand older than this counts as missing. By default 2m, or three periods and 2m for CloudWatch.'),
  history: duration.prefault('14d').describe('How much past demand warms the predictor and the policy at the start.'),
  timeout: period.prefault('10s').describe('How long to wait for one answer from the cloud.'),
};

const kubernetesName = z
  .string()
  .max(200)
  .regex(/^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/, 'is not a Kubernetes name');

const kubernetes = z
  .strictObject({
    kind: z.literal('kubernetes').describe('Scales a Deployment or a StatefulSet.'),
    deployment: kubernetesName.optional().describe('The Deployment to scale.'),
    statefulSet: kubernetesName.optional().describe('The StatefulSet to scale.'),
    namespace: kubernetesName.optional().describe("By default the context's, or the pod's own."),
    mode: z
      .enum(['replicas', 'hpa-floor'])
      .default('replicas')
      .describe("Set the replicas, or only the minReplicas of the workload's HorizontalPodAutoscaler."),
    kubeconfig: z.string().min(1).optional().describe("By default $KUBECONFIG, ~/.kube/config or the pod's account."),
    context: z.string().min(1).optional().describe("By default the kubeconfig's current one."),
    ...shared,
  })
  .refine(({ deployment, statefulSet }) => !deployment !== !statefulSet, 'needs either "deployment" or "statefulSet"');

const awsAccess = {
  region: z
    .string()
    .regex(/^[a-z0-9-]+$/, 'is not an AWS region')
    .describe('Such as eu-west-1.'),
  endpoint: httpUrl.optional().describe("In place of the region's own."),
};

const aws = z.strictObject({
  kind: z.literal('aws').describe('Sets the desired capacity of an EC2 Auto Scaling group.'),
  group: z.string().min(1).max(255).describe("The group's name."),
  ...awsAccess,
  ...shared,
});

const grpc = z.strictObject({
  kind: z.literal('grpc').describe('Calls an adapter that implements ProviderService.'),
  address: z
    .string()
    .regex(/^(\[[\da-fA-F:]+\]|[\w.-]+):\d+$/, 'expected host:port')
    .describe('As host:port.'),
  target: z.string().min(1).describe("The adapter's name for what is scaled."),
  tls: z.boolean().optional().describe('On by default, except on loopback.'),
  caFile: z.string().min(1).optional().describe('The certificate authority to trust, in PEM.'),
  tokenFile: z.string().min(1).optional().describe('A file with a bearer token, read for each call.'),
  ...shared,
});

/** What `live` scales, and how carefully. A simulation ignores it. */
export const provider = z.discriminatedUnion('kind', [kubernetes, aws, grpc], {
  error: (issue) => (issue.code === 'invalid_union' ? 'expected kubernetes, aws or grpc' : undefined),
});

/** One CloudWatch metric, as the demand of a live service. */
export const cloudWatchMetric = z.strictObject({
  namespace: z.string().min(1).describe('Such as AWS/ApplicationELB.'),
  metric: z.string().min(1).describe('Such as RequestCount.'),
  dimensions: z.record(z.string(), z.string()).default({}).describe('All that the metric was published with.'),
  statistic: z.enum(['Sum', 'Average', 'Maximum']).default('Sum').describe('How each period is summed up.'),
  period: period
    .prefault('1m')
    .refine(
      (ms) => ms % 60_000 === 0 || [1000, 5000, 10_000, 30_000].includes(ms),
      'must be 1s, 5s, 10s, 30s or whole minutes',
    )
    .describe('The resolution. Below 1m it needs a high-resolution metric.'),
  ...awsAccess,
});

export type ProviderBlock = z.output<typeof provider>;
export type CloudWatchMetric = z.output<typeof cloudWatchMetric>;
