import { runScenario } from '@cloudtick/engine';
import { ScenarioSource } from '@cloudtick/scenario';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { seriesTable } from '../support/scratch.ts';
import { cpuMetric, deployment, hpa, scaledObject } from './kubernetes.ts';
import { scale, times } from './service.ts';

const CORES = { series: 'load.csv', unit: 'cores' };

function run(objects, service = {}, load = times(20, 6), files = {}) {
  const manifest = typeof objects === 'string' ? objects : objects.map((each) => stringify(each)).join('---\n');
  const whole = {
    demand: CORES,
    replica: { startup: '0s' },
    ...service,
    scaler: { policy: 'hpa', ...service.scaler, manifest: 'k8s.yaml' },
  };
  return scale(load, whole, { 'k8s.yaml': manifest, ...files });
}

const withSidecar = deployment([
  { name: 'app', resources: { requests: { cpu: '400m', memory: '1Gi' }, limits: { cpu: 1 } }, livenessProbe: {} },
  { name: 'proxy', resources: { limits: { cpu: '100m' } } },
]);

test('utilisation is over the summed requests, capacity is the summed limits, and the rest is named', async () => {
  const { scenario, summary, actions } = await run([
    { kind: 'Service', metadata: { name: 'web' } },
    withSidecar,
    hpa({ future: 1 }),
  ]);
  expect(scenario.services[0]).toMatchObject({
    replica: { cpu: 0.5, capacity: 1.1, memory: '1Gi' },
    replicas: { min: 2, max: 40 },
    metricDelay: '30s',
  });
  expect(actions.at(-1)[1]).toBe(24);
  expect(summary.assumptions.join('\n')).toMatch(
    /HorizontalPodAutoscaler web: spec.future.*livenessProbe.*Service web/s,
  );
  expect(summary.inputs.map(({ path }) => path.split('/').at(-1))).toContain('k8s.yaml');
});

test('the resolved scenario runs again, from anywhere, to the same digest', async () => {
  const { scenario, summary } = await run([withSidecar, hpa({ behavior: { scaleUp: { tolerance: '50m' } } })], {
    scaler: { target: 0.6 },
  });
  const again = await runScenario(ScenarioSource.parse(stringify(scenario)));
  expect(again.summary.digest).toBe(summary.digest);
});

test('any policy takes its bounds and sizes from the manifest, unless the scenario has its own', async () => {
  const { scenario, summary } = await run([withSidecar, hpa()], {
    scaler: { policy: 'threshold' },
    replicas: { max: 7 },
  });
  expect(scenario.services[0]).toMatchObject({
    replica: { capacity: 1.1 },
    replicas: { min: 2, max: 7 },
    metricDelay: '30s',
  });
  expect(summary.assumptions.join()).toMatch(/not the manifest's 40/);
});

test('with no limit a replica serves its request, and the output says so', async () => {
  const { scenario, summary } = await run([deployment(), hpa()]);
  expect(scenario.services[0].replica.capacity).toBe(1);
  expect(summary.assumptions.join()).toMatch(/its request, as it has no CPU limit/);
});

test('a List, autoscaling/v1 and a manifest with no metrics are read', async () => {
  const v1 = { ...hpa({ metrics: undefined, targetCPUUtilizationPercentage: 60 }), apiVersion: 'autoscaling/v1' };
  const targetOf = async (objects) => (await run(objects)).scenario.services[0].scaler.metrics[0].target;
  expect(await targetOf(JSON.stringify({ kind: 'List', items: [deployment(), v1] }))).toBe(60);
  expect(await targetOf([hpa({ metrics: undefined })])).toBe(80);
});

test('a custom metric is the demand, and memory needs a series or is named', async () => {
  const pods = {
    type: 'Pods',
    pods: { metric: { name: 'http_requests' }, target: { type: 'AverageValue', averageValue: '1500m' } },
  };
  const memory = {
    type: 'Resource',
    resource: { name: 'memory', target: { type: 'Utilization', averageUtilization: 50 } },
  };
  const objects = [withSidecar, hpa({ metrics: [memory, pods] })];
  const service = { demand: { series: 'load.csv' }, replica: { capacity: 3, startup: '0s' } };
  const without = await run(objects, service);
  expect(without.actions.at(-1)[1]).toBe(4);
  expect(without.summary.assumptions.join()).toMatch(/memory is not modelled.*http_requests is taken to be the demand/);
  const files = { 'memory.csv': seriesTable([2 ** 32, 2 ** 32]) };
  const given = await run(objects, { ...service, metrics: { memory: { series: 'memory.csv' } } }, undefined, files);
  expect(given.actions.at(-1)[1]).toBe(8);
});

test('a ScaledObject gives its triggers, its times and its zero', async () => {
  const triggers = [
    { type: 'prometheus', metadata: { query: 'sum(rate(x[1m]))', threshold: '5', activationThreshold: '1' } },
    { type: 'cron', metadata: { timezone: 'UTC', start: '20 0 * * *', end: '25 0 * * *', desiredReplicas: '7' } },
    { type: 'external', metadata: { scalerAddress: 'scaler:9090' } },
  ];
  const service = {
    demand: { series: 'load.csv' },
    replica: { capacity: 10, startup: '0s' },
    scaler: { policy: 'keda' },
    metricDelay: '0s',
  };
  const objects = [scaledObject({ triggers, cooldownPeriod: 60, pollingInterval: 10, fallback: {} })];
  const { actions, summary } = await run(objects, service, [20, ...times(29, 0.5)]);
  expect(actions).toEqual([
    [5, 4],
    [115, 0],
    [1205, 1],
    [1210, 4],
    [1225, 7],
    [1555, 0],
  ]);
  expect(summary.assumptions.join()).toMatch(/spec.fallback, the external trigger/);
});

test.each([
  [
    'a fault, with its line',
    `kind: Service\n---\n${stringify(hpa({ minReplicas: 'two' }))}`,
    /k8s.yaml:1\d: spec.minReplicas: expected/,
  ],
  ['a misspelt behavior', [hpa({ behavior: { scaledown: {} } })], /Did you mean "scaleDown"/],
  [
    'a target of the wrong type',
    [hpa({ metrics: [{ type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization' } } }] })],
    /averageUtilization: is required/,
  ],
  ['a container with no request', [deployment([{ name: 'app' }]), hpa()], /app has no CPU request/],
  ['a file with no autoscaler', [deployment()], /holds no HorizontalPodAutoscaler/],
  ['a minimum above the maximum', [hpa({ minReplicas: 50 })], /above the maximum/],
  ['two autoscalers, neither named as the service', [hpa({}, 'a'), hpa({}, 'b')], /several objects/],
  ['a Helm template', 'spec:\n  minReplicas: {{ .Values.min }}\n', /helm template/],
  ['broken YAML', 'a: [\n', /not valid YAML/],
  ['an empty file', '', /holds no/],
])('%s is refused', async (_, objects, message) => {
  await expect(run(objects)).rejects.toThrow(message);
});

test('a manifest that scales on CPU needs the unit', async () => {
  await expect(run([hpa({ metrics: [cpuMetric(50)] })], { demand: { series: 'load.csv' } })).rejects.toThrow(
    /demand.unit: is required/,
  );
});

test('a null is a key left out, and the HPA that KEDA made is passed over', async () => {
  const trigger = { type: 'cpu', metricType: null, metadata: { value: '50' } };
  const made = {
    ...hpa(),
    metadata: { name: 'keda-hpa-web', ownerReferences: [{ kind: 'ScaledObject', name: 'web' }] },
  };
  const advanced = { horizontalPodAutoscalerConfig: { behavior: { scaleUp: null } } };
  const objects = [deployment(), made, scaledObject({ minReplicaCount: null, advanced, triggers: [trigger] })];
  const { actions } = await run(objects, { scaler: { policy: 'keda' } });
  expect(actions.at(-1)[1]).toBe(12);
});
