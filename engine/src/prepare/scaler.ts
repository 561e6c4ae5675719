import { InputError, suggest } from '@cloudtick/kernel';
import {
  type HpaParams,
  isFrozenBySaturation,
  metricsOf,
  type ScalerDefinition,
  signalsOf,
  type Watched,
} from '@cloudtick/scaler';
import { type KeyPath, type Service, scalerBlock, type Target } from '@cloudtick/scenario';
import type { Manifest } from '../manifests/manifest.ts';
import { matchMetrics } from '../manifests/match-metrics.ts';
import type { Preparation } from './preparation.ts';

/** The policies that a manifest's autoscaler configures. Any other takes only its bounds. */
const KUBERNETES_POLICIES = ['hpa', 'keda'];

interface Subject {
  target: Target;
  service: Service;
  manifest?: Manifest;
}

/** Completes a service's scaler block from its manifest, checks it, and returns its parameters. */
export function prepareScaler(
  preparation: Preparation,
  policy: ScalerDefinition,
  subject: Subject,
  path: KeyPath,
  assume: (fact: string) => void,
): Record<string, unknown> {
  const isKubernetes = KUBERNETES_POLICIES.includes(policy.name);
  if (isKubernetes && subject.manifest) configure(preparation, policy, subject, subject.manifest, path, assume);
  const params = preparation.checkParams(policy, subject.service.scaler, scalerBlock, path);
  checkWatches(preparation, policy, params, subject, path);
  if (isKubernetes) remarkOnHpa(params, subject, assume);
  return params;
}

/** Refuses a policy that reads a metric which the target does not have. */
export function checkWatches(
  { source }: Preparation,
  policy: ScalerDefinition,
  params: Record<string, unknown>,
  watched: Watched,
  path: KeyPath,
): void {
  const signals = signalsOf(watched);
  for (const { metric, asUtilisation } of policy.watches?.(params) ?? []) {
    const signal = signals.get(metric);
    if (!signal) {
      const needsServiceTime = watched.service && (metric === 'latency' || metric === 'concurrency');
      const mend = needsServiceTime ? 'Give replica.serviceTime.' : suggest(metric, [...signals.keys()]);
      throw source.error(path, `${watched.target.name} has no metric "${metric}"`, mend);
    }
    if (asUtilisation && Number.isNaN(signal.full)) {
      const mend = watched.service?.metrics?.[metric] && `Say what one replica holds, in metrics.${metric}.capacity.`;
      throw source.error(path, `the metric "${metric}" has no utilisation`, mend);
    }
  }
}

function configure(
  { source }: Preparation,
  policy: ScalerDefinition,
  { service, target }: Subject,
  manifest: Manifest,
  path: KeyPath,
  assume: (fact: string) => void,
): void {
  const { scaler } = service;
  const { autoscaler } = manifest;
  if (!autoscaler) {
    if (scaler.target !== undefined || scaler.metrics !== undefined) return;
    throw source.error(
      [...path, 'manifest'],
      'holds no HorizontalPodAutoscaler or ScaledObject',
      'Add it to the file, or give a target.',
    );
  }
  const isKeda = policy.name === 'keda';
  if (!isKeda && autoscaler.resource.kind === 'ScaledObject') {
    assume(
      'only the HPA inside the ScaledObject is simulated; the policy keda also has its activation, cooldown and cron triggers',
    );
  }
  for (const [key, value] of Object.entries(autoscaler.params)) {
    if (value !== undefined && key in policy.params.shape) scaler[key] ??= structuredClone(value);
  }
  if (scaler.metrics !== undefined) return;
  const { metrics, notes } = matchMetrics(manifest, service, target.unit);
  if (metrics.length === 0 && !scaler.crons) {
    const written = [...autoscaler.metrics.map(({ name }) => name), ...autoscaler.notModelled];
    throw new InputError(
      manifest.file,
      `scales on nothing that ${service.name} has: ${written.join(', ')}`,
      'Give the service a series of that name under "metrics".',
    );
  }
  scaler.metrics = isKeda ? metrics : metrics.map(({ activation, ...metric }) => metric);
  for (const note of notes) assume(note);
}

function remarkOnHpa(params: HpaParams, subject: Subject, assume: (fact: string) => void): void {
  if (params.metrics?.length === 0) return;
  const { target, service } = subject;
  for (const metric of metricsOf(params, subject)) {
    if (metric.metric === 'cpu' && target.unit === 'rps') {
      assume(`CPU use is in proportion to requests, and reaches its limit at ${target.capacity} a second`);
    }
    if (metric.metric === 'cpu' && metric.type === 'Utilization' && !service.replica.cpu) {
      assume("a replica's CPU request equals its limit");
    }
    if (isFrozenBySaturation(metric, params, subject)) {
      assume(
        `even saturated replicas are within tolerance of the ${metric.metric} target, or below it, so that metric never scales up`,
      );
    }
  }
}
