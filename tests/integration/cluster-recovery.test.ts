import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { RunState } from '@cloudtick/protocol/control';
import { expect, onTestFinished, test } from 'vitest';
import { cloudtickJson, start } from '../support/cli.ts';
import {
  clusterWith,
  fetchSummary,
  grpcClient,
  SERVICES,
  shardedScenario,
  storedKeys,
  submission,
} from '../support/cluster.ts';
import { eventually } from '../support/programs.ts';
import { scratch } from '../support/scratch.ts';

const LONG = { timeout: 400_000 };
// Long enough to be under way at every blow: about 17,000 ticks.
const long = shardedScenario({ shards: 2, tasks: 2000, tick: '5s' });
const short = shardedScenario({ shards: 2, tasks: 500, tick: '30s' });

function startRun(cluster, folder, ...more) {
  const args = [
    'run',
    'scenario.json',
    '--nats',
    cluster.url,
    '--json',
    '--out',
    'out',
    '--checkpoint-every',
    '100ms',
    ...more,
  ];
  const run = start(args, { cwd: folder });
  onTestFinished(() => run.stop('SIGKILL'));
  return run;
}

async function resultOf(run) {
  const { status, stdout, stderr } = await run.exited;
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

/** Resolves once the coordinator saves another checkpoint, which shows that the run is under way. */
async function nextCheckpoint(coordinator, run) {
  const count = () => coordinator.output.stderr.split('checkpoint saved').length;
  const before = count();
  await eventually(() => {
    expect(run?.child.exitCode ?? null, `the run ended too soon: ${run?.output.stderr}`).toBe(null);
    return count() > before;
  }, 'a checkpoint');
}

test('kill -9 of each service in turn, and of nats-server, ends in the undisturbed result', LONG, async () => {
  const folder = scratch(long.files);
  const { cluster, services } = await clusterWith(SERVICES);
  const run = startRun(cluster, folder);
  for (const component of SERVICES) {
    await nextCheckpoint(services.coordinator, run);
    await services[component].stop('SIGKILL');
    services[component] = await cluster.add(component);
  }
  await nextCheckpoint(services.coordinator, run);
  await cluster.restartNats(() => sleep(1000));
  expect(await resultOf(run)).toEqual(await cloudtickJson(['run', 'scenario.json'], folder));
  const replays = [...services.coordinator.output.stderr.matchAll(/"fromStep":(\d+),"msg":"run resumed"/g)];
  expect(replays.length).toBeGreaterThanOrEqual(SERVICES.length);
  expect(Number(replays[0][1])).toBeGreaterThan(0);
  expect(await storedKeys(cluster.url, 'cloudtick-objects')).toEqual([]);
});

test('SIGTERM moves a run without losing a step, and a frozen process is replaced', LONG, async () => {
  const { cluster, services } = await clusterWith(SERVICES.slice(1));
  const first = await cluster.add('coordinator', '--grpc-port', '0');
  const before = grpcClient(first.grpcPort);
  const { id } = (await before.submit(submission(short.files, { paused: true }))).run;
  const { steps } = (await before.step({ id, steps: 50 })).run;
  before.close();

  const [second, spare] = await Promise.all([
    cluster.add('coordinator', '--grpc-port', '0'),
    cluster.add('datacenter'),
  ]);
  const api = grpcClient(second.grpcPort);
  onTestFinished(api.close);
  expect((await first.stop()).status).toBe(0);
  await second.until(new RegExp(`"fromStep":${steps},"msg":"run resumed"`));
  await spare.until(/actor started/);
  await api.step({ id });
  expect((await spare.stop()).status).toBe(0);
  expect((await api.step({ id, steps: 10 })).run.steps).toBeGreaterThanOrEqual(steps + 11);
  expect(second.output.stderr).not.toContain('missed its heartbeats');

  await cluster.add('scaler');
  services.scaler.child.kill('SIGSTOP');
  await api.resume({ id });
  await second.until(/scaler has missed its heartbeats/);
  await eventually(async () => (await api.list()).runs[0].state !== RunState.STARTING);
  // It wakes with the messages of an old epoch still to answer.
  services.scaler.child.kill('SIGCONT');
  expect((await api.watch({ id })).at(-1).run.state).toBe(RunState.DONE);
  expect((await fetchSummary(api, id)).digest).toBe(
    (await cloudtickJson(['run', 'scenario.json'], scratch(short.files))).digest,
  );
});

test('a run outlasts its client, an interrupt and a service that stays away', LONG, async () => {
  const folder = scratch(long.files);
  const { cluster, services } = await clusterWith(SERVICES, '--patience', '3s');
  const { coordinator } = services;
  const killed = startRun(cluster, folder);
  await eventually(() => existsSync(join(folder, 'out', 'checkpoint.bin')));
  await killed.stop('SIGKILL');
  await nextCheckpoint(coordinator);

  const abandoned = startRun(cluster, folder, '--resume', '--log-level', 'info');
  await abandoned.until(/"submitted"/);
  await services.scaler.stop('SIGKILL');
  expect(await abandoned.exited).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/No scaler is connected.*--resume/s),
  });

  await cluster.add('scaler');
  const interrupted = startRun(cluster, folder, '--resume');
  await nextCheckpoint(coordinator, interrupted);
  expect(await interrupted.stop('SIGINT')).toMatchObject({ status: 1, stderr: expect.stringContaining('--resume') });
  const count = (text) => services.datacenter.output.stderr.split(text).length;
  await eventually(() => count('actor closed') === count('actor started'), 'the stopped run to free its actors');

  expect(await resultOf(startRun(cluster, folder, '--resume'))).toEqual(
    await cloudtickJson(['run', 'scenario.json'], folder),
  );
  expect(coordinator.output.stderr.match(/run started/g)).toHaveLength(1);
});

test("a dead coordinator's actors are dropped, and what nobody collects is cleared away", LONG, async () => {
  const folder = scratch(long.files);
  const { cluster, services } = await clusterWith(SERVICES, '--patience', '3s');
  const run = startRun(cluster, folder);
  await nextCheckpoint(services.coordinator, run);
  await services.coordinator.stop('SIGKILL');
  await Promise.all(SERVICES.slice(1).map((component) => services[component].until(/actor closed/)));
  expect(await run.exited).toMatchObject({ status: 1, stderr: expect.stringContaining('coordinator has missed') });
  expect(await storedKeys(cluster.url, 'cloudtick-objects')).not.toEqual([]);

  await (await cluster.add('coordinator', '--retain', '1s')).until(/old run removed/);
  for (const bucket of ['cloudtick-objects', 'cloudtick-runs'])
    expect(await storedKeys(cluster.url, bucket)).toEqual([]);
});
