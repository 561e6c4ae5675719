import { createHash } from 'node:crypto';
import { RunState } from '@cloudtick/protocol/control';
import { status } from '@grpc/grpc-js';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { randomSource, taskTable } from '../../bench/inputs.js';
import { HealthDefinition } from '../../engine/src/cluster/api/index.ts';
import { cloudtickJson } from '../support/cli.ts';
import { fetchSummary, grpcClient, SERVICES, shardedScenario, startCluster, submission } from '../support/cluster.ts';
import { scriptedPrometheus } from '../support/live.ts';
import { scratch } from '../support/scratch.ts';

const token = 'a token for this test';
const { scenario, files } = shardedScenario();
let cluster;
let coordinator;
let api;

beforeAll(async () => {
  cluster = await startCluster({ env: { CLOUDTICK_TOKEN: token } });
  [coordinator] = await Promise.all([
    cluster.add('coordinator', '--grpc-port', '0', '--metrics-port', '0', '--allow-host', '127.0.0.1'),
    cluster.addAll(SERVICES.slice(1)),
  ]);
  api = grpcClient(coordinator.grpcPort, { token });
});
afterAll(() => {
  api?.close();
  return cluster?.stop();
});

describe('the control API', () => {
  test('a run is submitted, stepped, resumed, watched and fetched', async () => {
    const { id } = (await api.submit(submission(files, { name: 'shop', paused: true }))).run;
    expect((await api.pause({ id })).run).toMatchObject({ name: 'shop', state: RunState.PAUSED, steps: 1 });
    const { run } = await api.step({ id, steps: 3 });
    expect(run).toMatchObject({ state: RunState.PAUSED, steps: 4, progress: { simulatedMs: 3 * 20 * 60_000 } });
    expect(run.progress.targets[0].demand).toBeGreaterThan(0);
    expect((await api.step({ id })).run.steps).toBe(5);
    await expect(api.fetchResults({ id })).rejects.toMatchObject({ code: status.FAILED_PRECONDITION });

    await api.resume({ id });
    expect((await api.watch({ id })).at(-1).run).toMatchObject({ state: RunState.DONE, epoch: 1 });
    const { digest, jobs, services } = await cloudtickJson(['run', 'scenario.json'], scratch(files));
    expect(await fetchSummary(api, id)).toMatchObject({ digest, jobs, services });
    expect((await api.fetchResults({ id })).map(({ file }) => file)).toContain('report.html');
    await expect(api.cancel({ id })).rejects.toMatchObject({ code: status.FAILED_PRECONDITION });
  });

  test('the results hold what Prometheus answered', async () => {
    const { url } = await scriptedPrometheus(0, () => 123);
    const services = [{ demand: { prometheus: url, query: 'load', last: '1h' }, scaler: { policy: 'threshold' } }];
    const { id } = (await api.submit(submission({ 'scenario.json': { services } }))).run;
    await api.watch({ id });
    const [{ path, sha256 }] = (await fetchSummary(api, id)).inputs;
    const [{ bytes }] = await api.fetchResults({ id, files: [path] });
    expect(createHash('sha256').update(bytes).digest('hex')).toBe(sha256);
  });

  test('a cancelled run stays in the list', async () => {
    const { id } = (await api.submit(submission(files, { settings: ['tick=1s'] }))).run;
    expect((await api.pause({ id })).run.state).toBe(RunState.PAUSED);
    await api.cancel({ id });
    expect((await api.list({ limit: 1 })).runs).toMatchObject([{ id, state: RunState.CANCELLED }]);
  });

  test.each([
    [{ settings: ['scheduler.policy=fifi'] }, /Did you mean "fifo"/],
    [{ settings: ['jobs.trace=gone.csv'] }, /: gone\.csv: no such file/],
    [{ settings: ['jobs.trace=../jobs.csv'] }, /outside the workspace/],
    [{ files: { '../jobs.csv': Buffer.from('') } }, /not a usable relative path/],
    [{ scenario: 'jobs: [' }, /not valid YAML/],
  ])('bad input is refused with its reason (%#)', async (fields, message) => {
    await expect(api.submit(submission(files, fields))).rejects.toMatchObject({
      code: status.INVALID_ARGUMENT,
      message: expect.stringMatching(message),
    });
  });

  test.each(['', '*', '00000000-0000-0000-0000-000000000000'])('the unknown run "%s" is not found', async (id) => {
    for (const method of ['watch', 'pause', 'cancel'])
      await expect(api[method]({ id })).rejects.toMatchObject({ code: status.NOT_FOUND });
  });

  test('control and metrics need the token, and health does not', async () => {
    const stranger = grpcClient(coordinator.grpcPort, { token: 'another' });
    const health = grpcClient(coordinator.grpcPort, { definition: HealthDefinition });
    onTestFinished(() => [stranger, health].map(({ close }) => close()));
    for (const method of ['list', 'watch'])
      await expect(stranger[method]()).rejects.toMatchObject({ code: status.UNAUTHENTICATED });
    expect(await health.check()).toEqual({ status: 1 });
    await expect(health.check({ service: 'other' })).rejects.toMatchObject({ code: status.NOT_FOUND });
    const statusOf = async (path, headers) =>
      (await fetch(`http://127.0.0.1:${coordinator.metricsPort}${path}`, { headers })).status;
    const answers = [
      statusOf('/healthz'),
      statusOf('/readyz'),
      statusOf('/metrics'),
      statusOf('/metrics', { authorization: `Bearer ${token}` }),
    ];
    expect(await Promise.all(answers)).toEqual([200, 200, 401, 200]);
  });
});

describe('shards', () => {
  test('one, two and four processes for four shards give the result of one process', async () => {
    const folder = scratch(files);
    const expected = await cloudtickJson(['run', 'scenario.json'], folder);
    const added = [];
    for (const more of [0, 1, 2]) {
      added.push(...(await cluster.addAll(Array(more).fill(['datacenter', 'scheduler']).flat())));
      expect(await cloudtickJson(['run', 'scenario.json', '--nats', cluster.url], folder)).toEqual(expected);
    }
    for (const { output } of added) expect(output.stderr).toContain('actor started');
  });

  test('messages, inputs and results over 1 MB arrive whole', async () => {
    // The hosts are announced in one message of 2.4 MB, and the rows of instances come back in one of 5 MB.
    const large = {
      ...scenario,
      services: [],
      datacenters: [{ hosts: [{ count: 70_000, cpu: 8 }] }],
      scheduler: { interval: '10m' },
    };
    const folder = scratch({
      'scenario.json': large,
      'jobs.csv': taskTable(randomSource(5), { tasks: 120_000, cores: 5000, days: 1 }),
    });
    const args = ['run', 'scenario.json', '--instances', 'parquet'];
    expect(await cloudtickJson([...args, '--nats', cluster.url], folder)).toEqual(await cloudtickJson(args, folder));
  });
});
