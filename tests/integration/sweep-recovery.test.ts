import { PRODUCT_VERSION } from '@cloudtick/engine/version';
import { Bus, RENEW_LEASE_MS, renewLease, WorkQueue } from '@cloudtick/transport/nats';
import { expect, onTestFinished, test } from 'vitest';
import { cloudtickJson, start } from '../support/cli.ts';
import { clusterWith, shardedScenario, storedKeys } from '../support/cluster.ts';
import { eventually } from '../support/programs.ts';
import { scratch } from '../support/scratch.ts';

const LONG = { timeout: 400_000 };
const { files } = shardedScenario({ shards: 2, tasks: 500 });
const args = ['sweep', 'scenario.json', '--vary', 'tick=2s,3s,4s', '--seeds', '10', '--json'];

const finishedBy = (...workers) =>
  workers.flatMap(({ output }) =>
    [...output.stderr.matchAll(/"run":(\d+),"msg":"run finished"/g)].map(([, run]) => Number(run)),
  );
const repeatsIn = (runs) => runs.filter((run, at) => runs.indexOf(run) < at);

test('killed workers, a killed client and a restart of NATS lose and double no result', LONG, async () => {
  const folder = scratch(files);
  const { cluster, services } = await clusterWith(['worker'], '--log-level', 'debug');
  const first = services.worker;
  const client = start([...args, '--nats', cluster.url], { cwd: folder });
  await first.until(/"run":"3","msg":"run started"/);
  await Promise.all([first.stop('SIGKILL'), client.stop('SIGKILL')]);
  const second = await cluster.add('worker');
  await eventually(() => finishedBy(first, second).length > 6);
  await cluster.restartNats();
  const { runs } = await cloudtickJson([...args, '--nats', cluster.url], folder);

  expect(runs).toEqual((await cloudtickJson(args, folder)).runs);
  expect(repeatsIn(finishedBy(first, second))).toEqual([]);
  for (const bucket of ['cloudtick-objects', 'cloudtick-rows'])
    expect(await storedKeys(cluster.url, bucket)).toEqual([]);
});

test('a finished run that is delivered again, as after a lost acknowledgement, is not repeated', LONG, async () => {
  const { cluster, services } = await clusterWith(['worker'], '--log-level', 'debug');
  const { worker } = services;
  const bus = await Bus.connect(cluster.url);
  onTestFinished(() => bus.close());
  const queue = await WorkQueue.open(bus, PRODUCT_VERSION);
  const done = cloudtickJson([...args, '--nats', cluster.url], scratch(files));
  const [, sweep] = await worker.until(/"sweep":"([^"]+)","run":"1","msg":"run started"/);

  worker.child.kill('SIGSTOP');
  // While this task is held, the sweep cannot end.
  const held = await eventually(() => queue.take());
  const renewing = setInterval(() => renewLease(bus, held.lease), RENEW_LEASE_MS);
  onTestFinished(() => clearInterval(renewing));
  await queue.add(`${sweep}.${Number(held.name.split('.')[1]) + 1}`);
  worker.child.kill('SIGCONT');
  await eventually(async () => (await queue.unfinished(`${sweep}.*`)).length === 1);
  clearInterval(renewing);
  held.giveBack();

  expect((await done).runs).toHaveLength(30);
  expect(repeatsIn(finishedBy(worker))).toEqual([]);
});
