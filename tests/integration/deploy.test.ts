import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PRODUCT_VERSION } from '@cloudtick/engine/version';
import { RunState } from '@cloudtick/protocol/control';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { cloudtick, cloudtickJson, ROOT, start } from '../support/cli.ts';
import { grpcClient, SERVICES, serve, shardedScenario, submission } from '../support/cluster.ts';
import { startKubernetes } from '../support/kubernetes.ts';
import { eventually, freePort, program, serverFolder } from '../support/programs.ts';
import { startPrometheus } from '../support/prometheus.ts';
import { scratch } from '../support/scratch.ts';

const CHART = join(ROOT, 'deploy/helm/cloudtick');
const RULES = join(CHART, 'files/rules.yaml');
const COMPONENTS = [...SERVICES, 'worker'];
const { files } = shardedScenario({ shards: 2 });
const promtool = (args, options) =>
  execFileSync(program('promtool'), args, { stdio: 'pipe', encoding: 'utf8', ...options });
const onLoopback = (args) => args.map((arg) => arg.replace('0.0.0.0', '127.0.0.1').replace(/9464|50051/, '0'));

describe('the chart', () => {
  const nats = serverFolder();
  let kubernetes;
  let services = [];
  let env;
  const get = async (kind, namespace = 'lab') =>
    JSON.parse(await kubernetes.kubectl(['get', kind, '-n', namespace, '-o', 'json']));
  const install = (namespace, ...more) =>
    kubernetes.helm(['upgrade', '--install', 'sim', CHART, '-n', namespace, '--create-namespace', ...more]);

  /** A container's environment, as the kubelet would make it. */
  async function environmentOf(container) {
    const entries = container.env.map(async ({ name, value, valueFrom }) => {
      const { name: secret, key } = valueFrom?.secretKeyRef ?? {};
      return [name, value ?? atob((await get(`secret/${secret}`)).data[key])];
    });
    return Object.fromEntries(await Promise.all(entries));
  }

  beforeAll(async () => {
    kubernetes = await startKubernetes();
    await install('lab');
  });
  afterAll(async () => {
    await Promise.all(services.map((service) => service.stop('SIGKILL')));
    await Promise.all([nats.stop(), kubernetes?.stop()]);
  });

  test('its pods have probes and limits, and pass the restricted security standard', async () => {
    expect(parse(readFileSync(join(CHART, 'Chart.yaml'), 'utf8')).appVersion).toBe(PRODUCT_VERSION);
    await kubernetes.kubectl(['label', 'namespace', 'lab', 'pod-security.kubernetes.io/enforce=restricted']);
    await kubernetes.kubectl(['create', 'serviceaccount', 'default', '-n', 'lab']);
    const { items } = await get('deployments,statefulsets');
    expect(items).toHaveLength(COMPONENTS.length + 1);
    for (const { metadata, spec } of items) {
      const pod = spec.template.spec;
      expect(pod.containers[0]).toMatchObject({
        livenessProbe: {},
        readinessProbe: {},
        resources: { limits: { memory: expect.any(String) } },
      });
      const claims = (spec.volumeClaimTemplates ?? []).map(({ metadata: { name } }) => ({
        name,
        persistentVolumeClaim: { claimName: name },
      }));
      const body = { metadata: { name: metadata.name }, spec: { ...pod, volumes: pod.volumes ?? claims } };
      await kubernetes.api('POST', '/api/v1/namespaces/lab/pods?dryRun=All', body);
    }
  });

  test('an upgrade keeps the secrets', async () => {
    const before = (await get('secret/sim-cloudtick')).data;
    await install('lab', '--set', 'services.worker.replicas=5');
    expect((await get('secret/sim-cloudtick')).data).toEqual(before);
    expect((await get('deployment/sim-cloudtick-worker')).spec.replicas).toBe(5);
  });

  test('it takes an outside NATS, a GPU, plug-ins and the monitoring objects', async () => {
    for (const kind of ['ServiceMonitor', 'PrometheusRule']) {
      const plural = `${kind.toLowerCase()}s`;
      const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
      const spec = {
        group: 'monitoring.coreos.com',
        scope: 'Namespaced',
        names: { kind, plural },
        versions: [{ name: 'v1', served: true, storage: true, schema }],
      };
      await kubernetes.api('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
        metadata: { name: `${plural}.${spec.group}` },
        spec,
      });
    }
    await kubernetes.kubectl(['wait', '--for=condition=established', 'crd', '--all']);
    const on = { enabled: true };
    const values = {
      nats: {
        external: { url: 'tls://nats.example:4222', secret: 'login', keys: { creds: 'user.creds', password: 'word' } },
      },
      cluster: { plugins: { 'mine.js': 'export const scaler = {};' }, grpcTlsSecret: 'api-tls' },
      services: { predictor: { gpu: on, nodeSelector: { gpu: 'yes' } } },
      monitoring: { serviceMonitor: on, rules: on, dashboards: on },
    };
    await install('other', '-f', join(scratch({ 'values.json': values }), 'values.json'));
    expect((await get('statefulsets', 'other')).items).toEqual([]);
    const pod = (await get('deployment/sim-cloudtick-predictor', 'other')).spec.template.spec;
    expect(pod.containers[0]).toMatchObject({
      image: `cloudtick:${PRODUCT_VERSION}-cuda`,
      resources: { limits: { 'nvidia.com/gpu': '1' } },
      args: expect.arrayContaining(['--plugin=/etc/cloudtick/plugins/mine.js']),
      env: expect.arrayContaining([{ name: 'CLOUDTICK_NATS_CREDS', value: '/etc/cloudtick/nats/user.creds' }]),
    });
    expect((await get('prometheusrule/sim-cloudtick', 'other')).spec).toEqual(parse(readFileSync(RULES, 'utf8')));
    const { selector } = (await get('servicemonitor/sim-cloudtick', 'other')).spec;
    expect((await get('service/sim-cloudtick-metrics', 'other')).metadata.labels).toMatchObject(selector.matchLabels);
    expect(Object.keys((await get('configmap/sim-cloudtick-dashboards', 'other')).data)).toEqual([
      'cluster.json',
      'simulation.json',
    ]);
  });

  test('the commands and environment that it renders make a working cluster', async () => {
    // Only addresses, ports and the volume's path are changed, to fit one machine.
    const [port, monitor] = [await freePort(), await freePort()];
    const [server] = (await get('statefulset/sim-cloudtick-nats')).spec.template.spec.containers;
    const changes = {
      '/data': nats.folder,
      4222: `${port}`,
      8222: `${monitor}`,
      '$(PASSWORD)': (await environmentOf(server)).PASSWORD,
    };
    const isReady = async () => (await fetch(`http://127.0.0.1:${monitor}${server.readinessProbe.httpGet.path}`)).ok;
    await nats.start(server.command[0], [...server.args.map((arg) => changes[arg] ?? arg), '-a', '127.0.0.1'], isReady);

    services = await Promise.all(
      COMPONENTS.map(async (component) => {
        const [container] = (await get(`deployment/sim-cloudtick-${component}`)).spec.template.spec.containers;
        const rendered = await environmentOf(container);
        env = {
          ...rendered,
          CLOUDTICK_NATS_URL: rendered.CLOUDTICK_NATS_URL.replace('sim-cloudtick-nats:4222', `127.0.0.1:${port}`),
        };
        const [command, name, ...flags] = onLoopback(container.args);
        expect(command).toBe('serve');
        const service = await serve(name, flags, { env });
        for (const { httpGet } of [container.livenessProbe, container.readinessProbe]) {
          expect((await fetch(`http://127.0.0.1:${service.metricsPort}${httpGet.path}`)).status).toBe(200);
        }
        return service;
      }),
    );
    const folder = scratch(files);
    const args = ['run', 'scenario.json', '--nats', env.CLOUDTICK_NATS_URL];
    expect(await cloudtickJson(args, folder, env)).toEqual(await cloudtickJson(args.slice(0, 2), folder));
    expect((await cloudtick(args, folder)).stderr).toContain('refused the credentials');
  });

  test('Prometheus scrapes that cluster, and has data for every dashboard query', async () => {
    const targets = services.map(({ metricsPort }) => `127.0.0.1:${metricsPort}`);
    const job = {
      job_name: 'cloudtick',
      authorization: { credentials: env.CLOUDTICK_TOKEN },
      static_configs: [{ targets }],
    };
    const prometheus = await startPrometheus({
      config: { global: { scrape_interval: '2s' }, scrape_configs: [job], rule_files: [RULES] },
    });
    onTestFinished(() => prometheus.stop());
    const args = [
      'run',
      'scenario.json',
      '--set',
      'tick=100ms',
      '--checkpoint-every',
      '1s',
      '--nats',
      env.CLOUDTICK_NATS_URL,
    ];
    const run = start([...args, '--set', 'predictor.step=10s'], { cwd: scratch(files), env });
    onTestFinished(() => run.stop('SIGKILL'));

    const dashboards = readdirSync(join(CHART, 'files/dashboards')).map((name) =>
      JSON.parse(readFileSync(join(CHART, 'files/dashboards', name), 'utf8')),
    );
    const queries = dashboards.flatMap(({ panels }) =>
      panels.flatMap(({ targets }) => targets.map(({ expr }) => expr.replaceAll('$__rate_interval', '1m'))),
    );
    expect(queries.length).toBeGreaterThan(15);
    for (const query of queries) {
      await eventually(
        async () => (await prometheus.query(query)).some(({ value }) => Number.isFinite(Number(value[1]))),
        query,
        60_000,
      );
    }
    for (const name of [
      'ticks_total',
      'wait_seconds_total{awaited="scaler"}',
      'inference_seconds_count',
      'sim_demand',
      'sim_cost',
    ]) {
      await eventually(async () => (await prometheus.query(`cloudtick_${name} > 0`)).length > 0, name, 20_000);
    }
    for (const name of readFileSync(RULES, 'utf8').match(/cloudtick_\w+/g))
      expect(await prometheus.query(name), name).not.toEqual([]);
    for (const target of targets) {
      const input = await (
        await fetch(`http://${target}/metrics`, { headers: { authorization: `Bearer ${env.CLOUDTICK_TOKEN}` } })
      ).text();
      promtool(['check', 'metrics'], { input });
    }
  });

  test('series stay bounded however many runs there are', async () => {
    const api = grpcClient(services[0].grpcPort, { token: env.CLOUDTICK_TOKEN });
    onTestFinished(api.close);
    for (let at = 0; at < 10; at++) {
      const { id } = (await api.submit(submission(files, { name: `run "${at}"\n`, paused: true }))).run;
      expect((await api.pause({ id })).run.state).toBe(RunState.PAUSED);
    }
    const headers = { authorization: `Bearer ${env.CLOUDTICK_TOKEN}` };
    const input = await (await fetch(`http://127.0.0.1:${services[0].metricsPort}/metrics`, { headers })).text();
    promtool(['check', 'metrics'], { input });
    expect(input.match(/^cloudtick_sim_run_info/gm)).toHaveLength(8);
  });
});

test('the alert rules pass promtool, and fire when they should', () => {
  promtool(['check', 'rules', RULES]);
  promtool(['test', 'rules', join(ROOT, 'tests/integration/alerts.yaml')]);
});

test("Compose's commands start each service, and its Prometheus configuration is sound", async () => {
  const folder = join(ROOT, 'deploy/compose');
  const compose = parse(readFileSync(join(folder, 'compose.yaml'), 'utf8'), { merge: true });
  const filled = (text) => text.replace(/\$\{(\w+)[^}]*\}/, 'my-$1');
  const nats = serverFolder();
  onTestFinished(() => nats.stop());
  const port = await freePort();
  const args = compose.services.nats.command.map((arg) => filled(arg).replace('/data', nats.folder));
  await nats.start('nats-server', [...args, '-a', '127.0.0.1', '-p', `${port}`], async () => true);
  for (const component of COMPONENTS) {
    const { command, environment, image } = compose.services[component];
    const entries = Object.entries(environment).map(([name, value]) => [
      name,
      filled(value).replace('nats:4222', `127.0.0.1:${port}`),
    ]);
    const service = await serve(command[1], onLoopback(command.slice(2)), { env: Object.fromEntries(entries) });
    expect([(await service.stop()).status, service.component, image]).toEqual([
      0,
      component,
      `cloudtick:${PRODUCT_VERSION}`,
    ]);
  }
  const mounted = {
    'prometheus.yml': readFileSync(join(folder, 'prometheus.yaml')),
    'rules.yaml': readFileSync(RULES),
    token: 'token',
  };
  promtool(['check', 'config', 'prometheus.yml'], { cwd: scratch(mounted) });
});
