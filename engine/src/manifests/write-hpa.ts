import { isDeepStrictEqual } from 'node:util';
import { behaviorOf, type HpaMetric, type HpaParams, metricsOf, signalOf } from '@cloudtick/scaler';
import type { Service, Target } from '@cloudtick/scenario';
import { Document, type YAMLMap } from 'yaml';
import { copyOf, put } from './edit.ts';
import { METRIC_KEYS, TARGET_KEYS } from './hpa.ts';
import type { Manifest } from './manifest.ts';
import { matchMetrics } from './match-metrics.ts';

interface Subject {
  target: Target;
  service: Service;
}

/** An autoscaling/v2 HPA with these settings. Where the manifest has an HPA, only what differs is changed. */
export function writeHpa(params: HpaParams, subject: Subject, manifest?: Manifest): string {
  const { target, service } = subject;
  const original =
    manifest?.autoscaler?.resource.kind === 'HorizontalPodAutoscaler' ? manifest.autoscaler.resource : undefined;
  const workload = manifest?.pod?.resource;
  const name = workload?.name ?? manifest?.autoscaler?.workload.name ?? kubernetesName(target.name);
  const document = original
    ? copyOf(original)
    : new Document({
        apiVersion: 'autoscaling/v2',
        kind: 'HorizontalPodAutoscaler',
        metadata: { name, namespace: workload?.namespace || undefined },
        spec: {
          scaleTargetRef: {
            apiVersion: workload?.node.get('apiVersion') ?? 'apps/v1',
            kind: workload?.kind ?? 'Deployment',
            name,
          },
        },
      });
  const spec = document.get('spec') as YAMLMap;
  document.set('apiVersion', 'autoscaling/v2');
  spec.delete('targetCPUUtilizationPercentage');
  put(document, spec, { minReplicas: Math.max(1, target.min), maxReplicas: target.max });

  const metrics = metricsOf(params, subject);
  const matched =
    manifest && original && spec.hasIn(['metrics', 0]) ? matchMetrics(manifest, service, target.unit) : undefined;
  if (matched && isDeepStrictEqual(matched.metrics, params.metrics)) {
    for (const [index, { position, target: before }] of matched.written.entries()) {
      const entry = spec.getIn(['metrics', position]) as YAMLMap;
      const key = METRIC_KEYS[entry.get('type') as keyof typeof METRIC_KEYS];
      if (metrics[index].target !== before) put(document, entry, { [key]: { target: targetBlock(metrics[index]) } });
    }
  } else put(document, spec, { metrics: metrics.map((metric) => metricBlock(metric, subject)) });
  put(document, spec, { behavior: behaviorOf(params) });
  return document.toString();
}

function metricBlock(metric: HpaMetric, subject: Subject): object {
  const name =
    metric.metric === 'demand' ? (subject.target.unit === 'cores' ? 'cpu' : 'requests_per_second') : metric.metric;
  if (name === 'cpu' || name === 'memory') return { type: 'Resource', resource: { name, target: targetBlock(metric) } };
  // Only a resource has a utilisation in Kubernetes.
  const plain: HpaMetric =
    metric.type === 'Utilization'
      ? { ...metric, type: 'AverageValue', target: (metric.target / 100) * signalOf(subject, metric.metric).full }
      : metric;
  const type = metric.external || metric.type === 'Value' ? 'External' : 'Pods';
  return { type, [METRIC_KEYS[type]]: { metric: { name }, target: targetBlock(plain) } };
}

function targetBlock({ type, target }: HpaMetric): object {
  const milli = Math.round(1000 * target);
  const quantity = milli % 1000 === 0 ? String(milli / 1000) : `${milli}m`;
  return { type, [TARGET_KEYS[type]]: type === 'Utilization' ? target : quantity };
}

function kubernetesName(name: string): string {
  return (
    name
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, '-')
      .slice(0, 63)
      .replace(/^-|-$/g, '') || 'service'
  );
}
