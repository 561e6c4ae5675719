import { isDeepStrictEqual } from 'node:util';
import { behaviorOf, type HpaMetric, type HpaParams, metricsOf, signalOf } from '@cloudtick/scaler';
import type { Service, Target } from '@cloudtick/scenario';
import { Document, isMap, isScalar, visit, type YAMLMap } from 'yaml';
import { METRIC_KEYS, TARGET_KEYS } from './hpa.ts';
import type { Manifest } from './manifest.ts';
import { matchMetrics } from './match-metrics.ts';
import type { Resource } from './resources.ts';

/** What the API server adds, and would refuse or mistake on the way back. */
const SERVER_KEYS = ['resourceVersion', 'uid', 'creationTimestamp', 'generation', 'managedFields'];
const SERVER_ANNOTATIONS =
  /last-applied-configuration$|^autoscaling\.alpha\.kubernetes\.io\/(conditions|current-metrics)$/;

interface Subject {
  target: Target;
  service: Service;
}

/**
 * An autoscaling/v2 HPA with these settings, and the workload that it scales if the manifest has
 * it. Where the manifest has an HPA, only what differs is changed, so its comments stay.
 */
export function writeHpa(params: HpaParams, subject: Subject, manifest?: Manifest): { hpa: string; workload?: string } {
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
  return { hpa: document.toString(), workload: workload && copyOf(workload).toString() };
}

function copyOf({ node, document }: Resource): Document {
  let hasAlias = false;
  visit(node, {
    Alias() {
      hasAlias = true;
    },
  });
  // An alias could point outside the object, and editing through one would change its anchor too.
  const copy = new Document(hasAlias ? node.toJS(document) : node.clone(), { aliasDuplicateObjects: false });
  copy.delete('status');
  const metadata = copy.get('metadata');
  if (!isMap(metadata)) return copy;
  for (const key of SERVER_KEYS) metadata.delete(key);
  const annotations = metadata.get('annotations');
  if (isMap(annotations))
    annotations.items = annotations.items.filter(({ key }) => !SERVER_ANNOTATIONS.test(String(key)));
  return copy;
}

/** Sets the leaves of `values` in `map`, and leaves alone whatever is right already. */
function put(document: Document, map: YAMLMap, values: object): void {
  for (const [key, value] of Object.entries(values)) {
    const old = map.get(key, true);
    if (value === undefined || isDeepStrictEqual(old?.toJSON(), value)) continue;
    if (isMap(old)) put(document, old, value);
    else if (isScalar(old) && typeof value !== 'object')
      Object.assign(old, { value, type: undefined, source: undefined });
    else map.set(key, document.createNode(value));
  }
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
