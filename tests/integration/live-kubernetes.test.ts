import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openDemand } from '@cloudtick/datacenter/providers';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { cloudtickJson, ROOT, start } from '../support/cli.ts';
import { startKubernetes } from '../support/kubernetes.ts';
import { everythingIn, liveScenario, scriptedPrometheus, scriptedServer, startLive } from '../support/live.ts';
import { eventually } from '../support/programs.ts';
import { startPrometheus } from '../support/prometheus.ts';
import { providerContract } from '../support/provider-contract.ts';
import { scratch } from '../support/scratch.ts';

let cluster;
beforeAll(async () => {
  cluster = await startKubernetes();
});
afterAll(() => cluster?.stop());

/** A workload of 2 ready replicas called "web", in a namespace of its own. */
async function workload(kind = 'Deployment') {
  const { api, kubeconfig } = cluster;
  const namespace = `test-${randomUUID().slice(0, 8)}`;
  const all = `/apis/apps/v1/namespaces/${namespace}/${kind.toLowerCase()}s`;
  const hpas = `/apis/autoscaling/v2/namespaces/${namespace}/horizontalpodautoscalers`;
  const labels = { app: 'web' };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'web', image: 'web' }] } };
  await api('POST', '/api/v1/namespaces', { metadata: { name: namespace } });
  await api('POST', all, {
    metadata: { name: 'web' },
    spec: { replicas: 2, selector: { matchLabels: labels }, template },
  });
  const boot = (count) => api('PATCH', `${all}/web/status`, { status: { replicas: count, readyReplicas: count } });
  await boot(2);
  return {
    namespace,
    hpas,
    boot,
    block: { kind: 'kubernetes', kubeconfig, namespace, [kind === 'Deployment' ? 'deployment' : 'statefulSet']: 'web' },
    replicas: async () => (await api('GET', `${all}/web`)).spec.replicas,
    addHpa(name, target = 'web', metadata = {}) {
      const spec = { scaleTargetRef: { apiVersion: 'apps/v1', kind, name: target }, minReplicas: 2, maxReplicas: 8 };
      return api('POST', hpas, { metadata: { name, ...metadata }, spec });
    },
  };
}

/** Installs the chart's live part, and gives a kubeconfig for its service account and the scenario that it mounts. */
async function install({ namespace }, scenario, apply) {
  const { kubeconfig: _, ...provider } = scenario.services[0].provider;
  const live = { enabled: true, apply, scenario: { ...scenario, services: [{ ...scenario.services[0], provider }] } };
  const values = join(scratch({ 'values.json': { live } }), 'values.json');
  const only = ['live', 'live-rbac'].flatMap((name) => ['--show-only', `templates/${name}.yaml`]);
  const manifests = await cluster.helm([
    'template',
    'cloudtick',
    `${ROOT}deploy/helm/cloudtick`,
    '-n',
    namespace,
    '-f',
    values,
    ...only,
  ]);
  await cluster.kubectl(['apply', '-n', namespace, '-f', '-'], manifests);
  const { spec } = await cluster.api('GET', `/apis/apps/v1/namespaces/${namespace}/deployments/cloudtick-live`);
  const { serviceAccountName, containers } = spec.template.spec;
  const { data } = await cluster.api('GET', `/api/v1/namespaces/${namespace}/configmaps/cloudtick-live`);
  const { status } = await cluster.api(
    'POST',
    `/api/v1/namespaces/${namespace}/serviceaccounts/${serviceAccountName}/token`,
    { spec: {} },
  );
  const kubeconfig = cluster.kubeconfigFor(status.token);
  const can = (...what) =>
    cluster.kubectl(['auth', 'can-i', ...what, '-n', namespace, '--kubeconfig', kubeconfig]).then(
      () => true,
      () => false,
    );
  await eventually(() => can('list', 'horizontalpodautoscalers'));
  return { kubeconfig, token: status.token, can, args: containers[0].args, scenario: data['scenario.yaml'] };
}

/** The built command with the pod's arguments, scenario and rights. */
function startPod({ kubeconfig, scenario, args }) {
  const folder = scratch({ 'scenario.yaml': scenario });
  const local = args.map((arg) =>
    arg
      .replace('/etc/cloudtick/live/', '')
      .replace(/^(--metrics-port=).*/, '$10')
      .replace('0.0.0.0', '127.0.0.1'),
  );
  const live = start([...local, '--out', 'out'], { cwd: folder, env: { KUBECONFIG: kubeconfig } });
  onTestFinished(() => live.stop('SIGKILL'));
  return { ...live, folder };
}

/** A real Prometheus that scrapes a counter of requests, whose rate the test sets. */
async function traffic(rate) {
  const load = { rate, isUp: true };
  let [total, sinceMs] = [0, Date.now()];
  const exporter = await scriptedServer(() => {
    total += (load.rate * (Date.now() - sinceMs)) / 1000;
    sinceMs = Date.now();
    return {
      status: load.isUp ? 200 : 500,
      headers: { 'content-type': 'text/plain; version=0.0.4' },
      body: `http_requests_total ${total}\n`,
    };
  });
  const prometheus = await startPrometheus({ targets: [new URL(exporter).host] });
  onTestFinished(() => prometheus.stop());
  const query = 'sum(rate(http_requests_total{job="test"}[6s]))';
  await eventually(async () => (await prometheus.query(query)).length > 0);
  return Object.assign(load, { demand: { prometheus: prometheus.url, query } });
}

async function scripted(value) {
  const prometheus = await scriptedPrometheus(value);
  return Object.assign(prometheus, { demand: { prometheus: prometheus.url, query: 'sum(load)' } });
}

providerContract('kubernetes (Deployment)', () => workload());
providerContract('kubernetes (StatefulSet)', () => workload('StatefulSet'));

test("under the chart's role, a Deployment follows real load up and down, and the run replays", async () => {
  const [web, load] = [await workload(), await traffic(15)];
  const account = await install(web, liveScenario(web.block, load.demand, { tick: '500ms' }), true);
  const pod = startPod(account);
  await pod.until(/scaling Deployment/);
  load.rate = 145;
  await eventually(async () => (await web.replicas()) >= 12);
  load.rate = 25;
  await eventually(async () => (await web.replicas()) <= 4);
  const { status, stdout, stderr } = await pod.stop();
  expect(status).toBe(0);
  expect(stdout + stderr + everythingIn(join(pod.folder, 'out'))).not.toContain(account.token);
  expect((await cloudtickJson(['replay', 'out'], pod.folder)).same).toBe(true);

  const refused = [
    ['update', 'deployments/web'],
    ['get', 'deployments/other'],
    ['update', 'deployments/other', '--subresource=scale'],
    ['list', 'secrets'],
    ['patch', 'horizontalpodautoscalers'],
    ['update', 'leases/other'],
  ];
  for (const what of refused) expect([what, await account.can(...what)]).toEqual([what, false]);
}, 300_000);

test('without --apply it reports beside an HPA, and the API server sees no write', async () => {
  const [web, load] = [await workload(), await traffic(100)];
  await web.addHpa('web');
  const account = await install(web, liveScenario(web.block, load.demand, { tick: '500ms' }), false);
  const pod = startPod(account);
  await pod.until(/would scale from 2 to 6/);
  await pod.stop();
  const ours = cluster
    .auditEvents()
    .filter(({ userAgent, objectRef }) => userAgent === 'cloudtick' && objectRef.namespace === web.namespace);
  expect(new Set(ours.map(({ verb }) => verb))).toEqual(new Set(['get', 'list']));
  expect(await web.replicas()).toBe(2);
  expect(await account.can('update', 'deployments/web', '--subresource=scale')).toBe(false);
}, 300_000);

test('when scrapes fail, a rate that sinks away brings no scale-in', async () => {
  const [web, load] = [await workload(), await traffic(100)];
  const demand = { ...load.demand, query: `${load.demand.query} or vector(0)` };
  const run = startLive(liveScenario({ ...web.block, settle: '0s' }, demand, { tick: '500ms' }), { apply: true });
  await run.until(async () => (await web.replicas()) >= 9);
  load.isUp = false;
  await run.entry({ event: 'trouble', note: /http_requests_total.* has no sample/ });
  const from = run.entries.length;
  await run.ticks(16);
  expect(run.entries.slice(from).filter(({ event, from, to }) => event === 'attempted' && to < from)).toEqual([]);
  expect(run.readings.at(-1).demand).toBeUndefined();
}, 300_000);

test('when samples stop coming, demand keeps its last true value until it is stale', async () => {
  const endSeconds = Math.floor(Date.now() / 1000) - 60;
  const rows = Array.from(
    { length: 41 },
    (_, at) => `http_requests_total ${at * 15 * 450} ${endSeconds - (40 - at) * 15}\n`,
  );
  const prometheus = await startPrometheus({ history: `${rows.join('')}# EOF\n` });
  onTestFinished(() => prometheus.stop());
  const query = 'sum(rate(http_requests_total[5m]))';
  const latest = async (staleAfter) =>
    (await openDemand({ prometheus: prometheus.url, query, unit: 'rps' }, { timeout: 60_000, staleAfter })).latest();
  expect(Number((await prometheus.query(query))[0].value[1])).toBeLessThan(400);
  expect(await latest(300_000)).toBeCloseTo(450);
  await expect(latest(50_000)).rejects.toThrow('http_requests_total has no sample from the last 50s');
});

test('an HPA is not fought, even one on the second page; once it is deleted, scaling begins', async () => {
  const [web, load] = [await workload(), await scripted(50)];
  for (let batch = 0; batch < 25; batch++) {
    await Promise.all(Array.from({ length: 20 }, (_, at) => web.addHpa(`other-${batch}-${at}`, 'other')));
  }
  await web.addHpa('web');
  const run = startLive(liveScenario(web.block, load.demand, { tick: '500ms' }), { apply: true });
  await run.entry({ event: 'held', note: 'the HorizontalPodAutoscaler web controls it' });
  expect(await web.replicas()).toBe(2);
  await cluster.api('DELETE', `${web.hpas}/web`);
  await run.until(async () => (await web.replicas()) === 5);
}, 300_000);

test("hpa-floor moves only minReplicas, within the HPA's maximum, and notes the original", async () => {
  const [web, load] = [await workload(), await scripted(200)];
  const { spec } = await web.addHpa('web');
  const scenario = liveScenario({ ...web.block, mode: 'hpa-floor' }, load.demand, { tick: '300ms' });
  const account = await install(web, scenario, true);
  const pod = startPod(account);
  await pod.until(/scaled from \d to 8/);
  load.values = [30];
  await pod.until(/scaled from \d to 3/);
  await pod.stop();
  const hpa = await cluster.api('GET', `${web.hpas}/web`);
  expect(hpa.spec).toEqual({ ...spec, minReplicas: 3 });
  expect(hpa.metadata.annotations).toMatchObject({ 'cloudtick/original-min-replicas': '2' });
  expect(await web.replicas()).toBe(2);
  expect(await account.can('update', 'deployments/web', '--subresource=scale')).toBe(false);
  expect(await account.can('patch', 'horizontalpodautoscalers/other')).toBe(false);
}, 300_000);

test('hpa-floor needs an HPA, and leaves one that KEDA owns alone', async () => {
  const [web, load] = [await workload(), await scripted(50)];
  const scenario = liveScenario({ ...web.block, mode: 'hpa-floor' }, load.demand, { tick: '300ms' });
  await expect(startLive(scenario).finished).rejects.toThrow('hpa-floor needs one HorizontalPodAutoscaler');
  const owner = {
    apiVersion: 'keda.sh/v1alpha1',
    kind: 'ScaledObject',
    name: 'web',
    uid: randomUUID(),
    controller: true,
  };
  await web.addHpa('keda-hpa-web', 'web', { ownerReferences: [owner] });
  await startLive(scenario, { apply: true }).entry({ event: 'held', note: /ScaledObject web controls/ });
});

test("the chart's other live values give valid manifests, and --apply needs bounds there too", async () => {
  const scenario = parse(readFileSync(`${ROOT}examples/live/aws.yaml`, 'utf8'));
  const provider = { kind: 'kubernetes', statefulSet: 'db', mode: 'hpa-floor' };
  scenario.services.push({ ...scenario.services[0], name: 'db', provider });
  const live = {
    enabled: true,
    apply: true,
    nats: true,
    scenario,
    hpas: { db: 'db-hpa' },
    existingClaim: 'runs',
    env: [{ name: 'A', value: 'b' }],
    volumes: [{ name: 'token', secret: { secretName: 'token' } }],
    volumeMounts: [{ name: 'token', mountPath: '/token' }],
  };
  const render = (values) =>
    cluster.helm(['template', `${ROOT}deploy/helm/cloudtick`, '-f', join(scratch({ values }), 'values')]);
  const manifests = await render({ live, cluster: { plugins: { 'mine.js': '' } } });
  expect(manifests).toContain('resourceNames: ["db-hpa"]');
  expect(await cluster.kubectl(['apply', '--dry-run=server', '-f', '-'], manifests)).toContain('live-plugins created');
  scenario.services[1].replicas = { max: 3 };
  await expect(render({ live })).rejects.toThrow('live.apply needs replicas.min and replicas.max');
});

test('a wrong token or a broken kubeconfig is bad input, and is not quoted', async () => {
  const [web, load] = [await workload(), await scripted(50)];
  const kubeconfig = cluster.kubeconfigFor('wrong-s3cret');
  const failure = () => startLive(liveScenario({ ...web.block, kubeconfig }, load.demand)).finished.catch(String);
  expect(await failure()).toMatch(/^InputError.*answered 401: Unauthorized$/);
  writeFileSync(kubeconfig, readFileSync(kubeconfig, 'utf8').replace('s3cret"', 's3cret" "'));
  expect(await failure()).toMatch(/^InputError.*\(not a valid kubeconfig\)$/);
});

test('the example runs, warmed by two weeks from a real Prometheus', async () => {
  const web = await workload();
  const nowSeconds = Math.floor(Date.now() / 1000);
  const rows = Array.from({ length: 14 * 1440 + 1 }, (_, minute) => {
    return `http_requests_total{job="web"} ${minute * 60 * 450} ${nowSeconds - (14 * 1440 - minute) * 60}\n`;
  });
  const prometheus = await startPrometheus({ history: `${rows.join('')}# EOF\n` });
  onTestFinished(() => prometheus.stop());
  const scenario = { ...parse(readFileSync(`${ROOT}examples/live/kubernetes.yaml`, 'utf8')), tick: '5s' };
  scenario.services[0].provider = web.block;
  scenario.services[0].demand.prometheus = prometheus.url;
  const run = startLive(scenario);
  expect((await run.entry({ event: 'started' })).warmUpSeconds).toBeGreaterThan(13.9 * 86_400);
  expect((await run.entry({ event: 'reported' })).wanted).toBeGreaterThanOrEqual(5);
  expect(readFileSync(join(run.out, 'web/history.csv'), 'utf8').split('\n').length).toBeGreaterThan(20_000);
}, 300_000);
