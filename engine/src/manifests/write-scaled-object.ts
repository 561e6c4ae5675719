import { isDeepStrictEqual } from 'node:util';
import { SECOND_MS } from '@cloudtick/kernel';
import { behaviorOf, type KedaParams, metricsOf } from '@cloudtick/scaler';
import type { Service, Target } from '@cloudtick/scenario';
import type { YAMLMap } from 'yaml';
import { copyOf, put } from './edit.ts';
import type { Manifest } from './manifest.ts';
import { matchMetrics } from './match-metrics.ts';
import { targetKeyOf } from './scaled-object.ts';

/**
 * The manifest's ScaledObject with these settings. There is none if the scenario has triggers of
 * its own: where KEDA would read those from is not known.
 */
export function writeScaledObject(
  params: KedaParams,
  subject: { target: Target; service: Service },
  manifest: Manifest,
): string | undefined {
  const { target, service } = subject;
  const { autoscaler } = manifest;
  const matched = matchMetrics(manifest, service, target.unit);
  const names = (metrics: { metric: string; type: string }[] = []) => metrics.map(({ metric, type }) => [metric, type]);
  if (!autoscaler || !isDeepStrictEqual(names(matched.metrics), names(params.metrics))) return undefined;
  if (params.crons && !isDeepStrictEqual(params.crons, autoscaler.params.crons)) return undefined;

  const document = copyOf(autoscaler.resource);
  const spec = document.get('spec') as YAMLMap;
  const { minActive = 0 } = params;
  if (target.min !== autoscaler.min || minActive > 0) {
    const minReplicaCount = Math.min(target.max, Math.max(target.min, minActive));
    const idles = target.min === 0 && minActive > 0;
    if (!idles) spec.delete('idleReplicaCount');
    put(document, spec, { minReplicaCount, idleReplicaCount: idles ? 0 : undefined });
  }
  const seconds = (ms?: number) => ms && Math.ceil(ms / SECOND_MS);
  const behavior = behaviorOf(params);
  put(document, spec, {
    maxReplicaCount: target.max,
    pollingInterval: seconds(params.pollingInterval),
    cooldownPeriod: seconds(params.cooldownPeriod),
    initialCooldownPeriod: seconds(params.initialCooldownPeriod),
    advanced: behavior && { horizontalPodAutoscalerConfig: { behavior } },
  });
  for (const [index, { position, target: before }] of matched.written.entries()) {
    const after = metricsOf(params, subject)[index].target;
    const metadata = spec.getIn(['triggers', position, 'metadata']) as YAMLMap;
    // KEDA takes only strings here.
    if (after !== before) put(document, metadata, { [String(targetKeyOf(metadata.toJSON()))]: String(after) });
  }
  return document.toString();
}
