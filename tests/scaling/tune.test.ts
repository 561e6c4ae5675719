import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tune } from '@cloudtick/engine/tune';
import { expect, test } from 'vitest';
import { parseAllDocuments, stringify } from 'yaml';
import { cloudtickJson } from '../support/cli.ts';
import { driftingPrometheus } from '../support/drifting-prometheus.ts';
import { scratch, seriesTable } from '../support/scratch.ts';
import { sourceOf, summaryOf } from '../support/simulate.ts';
import { cpuMetric, deployment, hpa, scaledObject } from './kubernetes.ts';
import { times } from './service.ts';

const WAVE = Array.from({ length: 300 }, (_, minute) => 20 + 12 * Math.sin(minute / 15) + 2 * Math.sin(minute * 1.7));

async function tuned(service, load, options = {}, files = {}, stepSeconds = 60) {
  const web = { name: 'web', demand: { series: 'load.csv', unit: 'cores' }, replica: { startup: '2m' }, ...service };
  const source = sourceOf({ services: [web] }, { 'load.csv': seriesTable(load, stepSeconds), ...files });
  const { summary, manifests } = await tune(source, { threads: 1, trials: 24, ...options });
  return { summary, manifests, manifest: Object.values(manifests)[0] };
}

const withManifest = (objects, load, options) =>
  tuned({ scaler: { policy: 'hpa', manifest: 'k8s.yaml' } }, load, options, {
    'k8s.yaml': objects.map((each) => stringify(each)).join('---\n'),
  });
const hpaIn = (manifest) => parseAllDocuments(manifest).at(-1).toJS();

test.each([
  ['cores', { cpu: 1, startup: '2m' }],
  ['rps', { capacity: 0.77, startup: '2m' }],
])('the manifest written for demand in %s does what was reported', async (unit, replica) => {
  const service = { demand: { series: 'load.csv', unit }, replica, metricDelay: '0s' };
  const { summary, manifest } = await tuned(service, WAVE);
  expect(summary.policy).toBe('hpa');
  expect(summary.earlier.tuned.overloadedShare).toBeLessThanOrEqual(0.01);
  expect(summary.trials).toHaveLength(24);
  const scenario = {
    measureFrom: `${summary.splitSeconds}s`,
    services: [{ name: 'web', ...service, scaler: { policy: 'hpa', manifest: 'tuned.yaml' } }],
  };
  const { services } = await summaryOf(scenario, { 'load.csv': seriesTable(WAVE), 'tuned.yaml': manifest });
  expect(services[0]).toEqual(summary.later.tuned);
});

test.each([
  ['keda', { idleReplicaCount: 0, minReplicaCount: 3 }],
  ['keda', { cooldownPeriod: 60 }],
  ['hpa', { minReplicaCount: 2 }],
])('tuning %s on a ScaledObject with %j writes one that does what was reported', async (policy, spec) => {
  const metadata = { serverAddress: 'http://prometheus:9090', query: 'sum(rate(requests[1m]))', threshold: '0.2' };
  const original = scaledObject({ ...spec, triggers: [{ type: 'prometheus', metadata }] });
  const service = {
    demand: { series: 'load.csv' },
    replica: { capacity: 0.77, startup: '2m' },
    scaler: { policy, manifest: 'k8s.yaml' },
  };
  const files = { 'k8s.yaml': `${stringify(original)}      # Ask the platform team.\n` };
  const { summary, manifests, manifest } = await tuned(service, WAVE, { trials: 12 }, files);
  expect(manifests).toEqual({ 'tuned-scaledobject.yaml': expect.stringContaining('# Ask the') });
  const threshold = String(Math.round(770 * summary.settings['scaler.target']) / 1000);
  expect(hpaIn(manifest).spec.triggers).toEqual([{ type: 'prometheus', metadata: { ...metadata, threshold } }]);
  const scenario = { measureFrom: `${summary.splitSeconds}s`, services: [{ name: 'web', ...service }] };
  const { services } = await summaryOf(scenario, { 'load.csv': seriesTable(WAVE), 'k8s.yaml': manifest });
  expect(services[0]).toEqual(summary.later.tuned);
});

test('the search does not see the later part, and says when that misses the limit', async () => {
  const [calm, stormy] = await Promise.all(
    [WAVE, WAVE.map((rate, row) => (row >= 210 && row % 30 < 3 ? 200 : rate))].map((load) => tuned({}, load)),
  );
  expect(stormy.summary.settings).toEqual(calm.summary.settings);
  expect(stormy.summary.later.keepsLimit).toBe(false);
  expect(stormy.summary.warnings.join()).toMatch(/later part misses the limit/);
});

test('a target that saturation would freeze is never recommended, even where it would be cheapest', async () => {
  const { summary, manifest } = await withManifest([deployment(), hpa({ metrics: [cpuMetric(98)] })], times(100, 19.5));
  expect(summary.earlier.present.overloadedShare).toBe(0);
  expect(Math.max(...summary.trials.map(({ settings }) => settings['scaler.target']))).toBe(0.9);
  expect(hpaIn(manifest).spec.metrics[0].resource.target.averageUtilization).toBeLessThanOrEqual(90);
  expect(summary.warnings.join()).toMatch(/frozen by saturation/);
});

test('a limit above the request opens targets above 100%', async () => {
  const burstable = deployment([{ name: 'app', resources: { requests: { cpu: '500m' }, limits: { cpu: 2 } } }]);
  const { summary } = await withManifest([burstable, hpa({ maxReplicas: 200 })], WAVE);
  expect(summary.settings['scaler.target']).toBeGreaterThan(1);
  expect(summary.warnings.join()).toMatch(/above 100% of the CPU request/);
});

test('the manifest keeps its other settings, loses what the server added, and gets a maximum that suffices', async () => {
  const behavior = { scaleUp: { policies: [{ type: 'Pods', value: 9, periodSeconds: 30 }] } };
  const fromServer = {
    ...hpa({ maxReplicas: 10, behavior }),
    metadata: { name: 'web', resourceVersion: '7' },
    status: {},
  };
  const { manifest } = await withManifest(
    [{ kind: 'Secret', data: { key: 'c2VjcmV0' } }, deployment(), fromServer],
    WAVE,
  );
  expect(manifest).not.toMatch(/Secret|resourceVersion|status/);
  expect(hpaIn(manifest).spec.behavior.scaleUp).toEqual(behavior.scaleUp);
  expect(hpaIn(manifest).spec.maxReplicas).toBeGreaterThan(34);
});

test('the workload is not among what is applied, and its values mean to kubectl what they did', async () => {
  const odd = "odd: [ 0400, no, 'no', 12:30, 2024-01-01 ]";
  const files = { 'k8s.yaml': `${stringify(deployment())}${odd}\n---\n${stringify(hpa())}` };
  const { manifests } = await tuned({ scaler: { policy: 'hpa', manifest: 'k8s.yaml' } }, WAVE, { trials: 2 }, files);
  expect(parseAllDocuments(manifests['tuned-hpa.yaml'])).toHaveLength(1);
  expect(manifests['for-simulation.yaml']).toContain(manifests['tuned-hpa.yaml']);
  expect(manifests['for-simulation.yaml']).toMatch(/odd: \[ 0400, no, 'no', "?12:30"?, "?2024-01-01"? \]/);
});

test('a small budget still tries the lowest minimum', async () => {
  const { summary } = await tuned({}, WAVE, { trials: 14 });
  expect(summary.trials.map(({ settings }) => settings['replicas.min'])).toContain(1);
});

test('it warns of coarse samples, and of a limit that cannot be kept', async () => {
  const { summary } = await tuned({ replicas: { max: 5 } }, WAVE.slice(0, 40), { trials: 6 }, {}, 300);
  expect(summary.earlier.keepsLimit).toBe(false);
  expect(summary.warnings.join()).toMatch(/No setting keeps.*Raise replicas.max.*hide bursts/);
});

test.each(['threshold', 'predictive-threshold', 'predictive', 'keda', 'knative', 'aws-step', 'aws-target-tracking'])(
  '%s can be tuned',
  async (policy) => {
    const { summary, manifest } = await tuned({ scaler: { policy }, replicas: { initial: 30 } }, WAVE.slice(0, 120), {
      trials: 8,
      maxOverload: 0.05,
    });
    expect(summary.earlier.keepsLimit).toBe(true);
    expect(summary.frontier.length).toBeGreaterThan(0);
    expect(manifest).toBeUndefined();
  },
);

test('what cannot be tuned is refused', async () => {
  await expect(tuned({ scaler: { policy: 'static' } }, WAVE)).rejects.toThrow(/no settings that can be searched/);
  await expect(tuned({}, times(10, 1e9))).rejects.toThrow(/Check the series' unit/);
  await expect(tuned({}, WAVE, { maxOverload: 1 })).rejects.toThrow(/write 1% as 0.01/);
  await expect(tuned({}, WAVE, { service: 'wbe' })).rejects.toThrow(/Did you mean "web"/);
});

test('all trials share one answer from Prometheus, which is saved', async () => {
  const { demand, questions } = await driftingPrometheus();
  const folder = scratch({ 'web.yaml': { services: [{ name: 'web', demand, replica: { startup: '2m' } }] } });
  const summary = await cloudtickJson(['tune', 'web.yaml', '--trials', '4', '--out', 'out'], folder);
  expect(questions()).toBe(1);
  const saved = readFileSync(join(folder, 'out', summary.inputs[0].path), 'utf8');
  const again = await tuned({ demand: { series: 'saved.json' } }, [], { trials: 4 }, { 'saved.json': saved });
  expect(again.summary.later).toEqual(summary.later);
});
