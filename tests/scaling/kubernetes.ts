export const cpuMetric = (averageUtilization) => ({
  type: 'Resource',
  resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization } },
});

export const deployment = (containers = [{ name: 'app', resources: { requests: { cpu: 1 } } }]) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web' },
  spec: { template: { spec: { containers } } },
});

export const hpa = (spec = {}, name = 'web') => ({
  apiVersion: 'autoscaling/v2',
  kind: 'HorizontalPodAutoscaler',
  metadata: { name },
  spec: {
    scaleTargetRef: { kind: 'Deployment', name },
    minReplicas: 2,
    maxReplicas: 40,
    metrics: [cpuMetric(50)],
    ...spec,
  },
});

export const scaledObject = (spec) => ({
  apiVersion: 'keda.sh/v1alpha1',
  kind: 'ScaledObject',
  metadata: { name: 'web' },
  spec: { scaleTargetRef: { name: 'web' }, ...spec },
});
