import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PRODUCT_VERSION } from '@cloudtick/engine/version';
import { RunState } from '@cloudtick/protocol/control';
import { expect, onTestFinished, test } from 'vitest';
import { cloudtick, cloudtickJson, ROOT, start } from '../support/cli.ts';
import {
  fetchSummary,
  grpcClient,
  SERVICES,
  serve,
  shardedScenario,
  submission,
  testCluster,
} from '../support/cluster.ts';
import { program } from '../support/programs.ts';
import { jobTable, scratch } from '../support/scratch.ts';

const files = { 'scenario.json': { jobs: { trace: 'jobs.csv' } }, 'jobs.csv': jobTable(['0,10,1']) };
const run = ['run', 'scenario.json', '--nats'];

/** A copy of the built command that takes itself for another version. */
function otherVersion() {
  const folder = scratch({ 'package.json': { type: 'module' } });
  cpSync(join(ROOT, 'dist'), join(folder, 'dist'), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  for (const name of readdirSync(join(folder, 'dist')).filter((each) => each.endsWith('.js'))) {
    const file = join(folder, 'dist', name);
    writeFileSync(file, readFileSync(file, 'utf8').replaceAll(`"${PRODUCT_VERSION}"`, '"99.0.0"'));
  }
  return { bin: join(folder, 'dist', 'cloudtick.js') };
}

test('a password and mutual TLS let a run through, and no error shows the password', async () => {
  const folder = scratch(files);
  const [cert, key] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
  const subject = ['-subj', '/CN=localhost', '-addext', 'subjectAltName=DNS:localhost,IP:127.0.0.1'];
  execFileSync(
    program('openssl'),
    ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...subject],
    { stdio: 'pipe' },
  );
  const tls = { CLOUDTICK_NATS_CA: cert, CLOUDTICK_NATS_CERT: cert, CLOUDTICK_NATS_KEY: key };
  const cluster = await testCluster({
    natsArgs: [
      '--user',
      'ada',
      '--pass',
      'p@ss/word',
      '--tlsverify',
      '--tlscert',
      cert,
      '--tlskey',
      key,
      '--tlscacert',
      cert,
    ],
    env: { ...tls, CLOUDTICK_NATS_USER: 'ada', CLOUDTICK_NATS_PASSWORD: 'p@ss/word' },
  });
  const [coordinator] = await Promise.all([
    cluster.add('coordinator', '--grpc-port', '0', '--grpc-cert', cert, '--grpc-key', key),
    cluster.add('datacenter'),
  ]);
  const urlWith = (password) => cluster.url.replace('nats://', `tls://ada:${password}@`);
  expect((await cloudtickJson([...run, urlWith('p%40ss%2Fword')], folder, tls)).jobs.completed).toBe(1);

  for (const [password, env, status, message] of [
    ['not-the-word', tls, 1, 'refused the credentials'],
    ['p%40ss%2Fword', {}, 1, 'CLOUDTICK_NATS_CA'],
    ['p@ss/word', tls, 2, '%40 for @'],
  ]) {
    const result = await cloudtick([...run, urlWith(password)], folder, env);
    expect(result).toMatchObject({ status, stderr: expect.stringContaining(message) });
    expect(result.stderr).not.toContain(password);
  }
  const api = grpcClient(coordinator.grpcPort, { authority: readFileSync(cert) });
  onTestFinished(api.close);
  expect((await api.list()).runs).toHaveLength(1);
});

test('a server is not opened to other machines without a token', async () => {
  const cluster = await testCluster();
  const result = await cloudtick(['serve', 'scaler', '--nats', cluster.url, '--host', '0.0.0.0'], undefined, {
    CLOUDTICK_TOKEN: '',
  });
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('CLOUDTICK_TOKEN') });
});

test('a service of another version is refused, and passed over once there is a fitting one', async () => {
  const folder = scratch(files);
  const cluster = await testCluster();
  const [other] = await Promise.all([
    serve('datacenter', ['--nats', cluster.url], otherVersion()),
    cluster.add('coordinator'),
  ]);
  onTestFinished(() => other.stop());
  expect(await cloudtick([...run, cluster.url], folder)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('The datacenter is Cloudtick 99.0.0'),
  });
  await cluster.add('datacenter');
  await cloudtickJson([...run, cluster.url], folder);
  expect(other.output.stderr).not.toContain('actor started');
});

test('after an upgrade, a submitted run starts again from time 0', async () => {
  const sharded = shardedScenario({ shards: 1 });
  const cluster = await testCluster();
  const older = otherVersion();
  const flagsOf = (component) => ['--nats', cluster.url, ...(component === 'coordinator' ? ['--grpc-port', '0'] : [])];
  const old = await Promise.all(SERVICES.map((component) => serve(component, flagsOf(component), older)));
  onTestFinished(() => Promise.all(old.map((service) => service.stop('SIGKILL'))));
  const before = grpcClient(old[0].grpcPort);
  const { id } = (await before.submit(submission(sharded.files, { paused: true }))).run;
  await before.step({ id, steps: 5 });
  before.close();
  for (const service of old) await service.stop();

  const [coordinator] = await Promise.all([
    cluster.add('coordinator', '--grpc-port', '0'),
    cluster.addAll(SERVICES.slice(1)),
  ]);
  const api = grpcClient(coordinator.grpcPort);
  onTestFinished(api.close);
  await api.resume({ id });
  expect((await api.watch({ id })).at(-1).run.state).toBe(RunState.DONE);
  expect(coordinator.output.stderr).toContain('"fromStep":0');
  const { digest } = await cloudtickJson(['run', 'scenario.json'], scratch(sharded.files));
  expect(await fetchSummary(api, id)).toMatchObject({ digest, productVersion: PRODUCT_VERSION });
});

test('a plug-in must be on every service, and one that fails is named', async () => {
  const plugin = `export const placement = [
    { name: 'fails', create() { throw new Error('no room for thought'); } },
  ];`;
  const scenario = { ...files['scenario.json'], datacenters: [{ hosts: [{ cpu: 4 }] }] };
  const folder = scratch({ ...files, 'scenario.json': scenario, 'plugin.mjs': plugin });
  const withPlugin = ['--plugin', join(folder, 'plugin.mjs')];
  const cluster = await testCluster();
  await Promise.all([
    cluster.addAll(['coordinator', 'datacenter'], ...withPlugin),
    cluster.addAll(['scheduler', 'worker']),
  ]);
  const lacking = (component) => ({
    status: 1,
    stderr: expect.stringContaining(`The ${component} lacks the run's plug-in`),
  });
  expect(await cloudtick([...run, cluster.url, ...withPlugin], folder)).toMatchObject(lacking('scheduler'));
  expect(
    await cloudtick(['sweep', 'scenario.json', '--seeds', '2', '--nats', cluster.url, ...withPlugin], folder),
  ).toMatchObject(lacking('worker'));

  await cluster.add('scheduler', ...withPlugin);
  await cloudtickJson([...run, cluster.url, ...withPlugin], folder);
  const failing = await start([...run, cluster.url, ...withPlugin, '--set', 'scheduler.placement=fails'], {
    cwd: folder,
  }).exited;
  expect(failing).toMatchObject({ status: 1, stderr: expect.stringMatching(/scheduler-0 .*no room for thought/) });
});
