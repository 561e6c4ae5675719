import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { runScenario } from '@cloudtick/engine';
import { parseAxis, sweep } from '@cloudtick/engine/sweep';
import { RunState } from '@cloudtick/protocol/control';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { cloudtick, cloudtickJson, start } from '../support/cli.ts';
import { grpcClient, shardedScenario } from '../support/cluster.ts';
import { mixedFiles, mixedScenario } from '../support/mixed-scenario.ts';
import { natsCommand, startNats } from '../support/nats.ts';
import { scratch } from '../support/scratch.ts';
import { sourceOf } from '../support/simulate.ts';

const sharded = shardedScenario({ tasks: 100, tick: '1h' });
let cluster;
let nats;
let api;

beforeAll(async () => {
  const env = { PATH: `${process.env.PATH}${delimiter}${dirname(natsCommand())}` };
  cluster = start(['cluster', '--port', '0', '--workers', '1'], { env });
  [nats] = await cluster.until(/(?<=--nats )nats:\S+/);
  api = grpcClient((await cluster.until(/control API +127\.0\.0\.1:(\d+)/))[1]);
});
afterAll(() => {
  api?.close();
  return cluster?.stop();
});

test('five processes give the result of one', async () => {
  const folder = scratch({ ...mixedFiles, 'scenario.json': mixedScenario });
  const local = await cloudtickJson(['run', 'scenario.json'], folder);
  expect(await cloudtickJson(['run', 'scenario.json', '--nats', nats], folder)).toEqual(local);
});

test('ten runs at once, each of four shards, do not disturb each other', async () => {
  const source = sourceOf(sharded.scenario, sharded.files);
  const sources = Array.from({ length: 10 }, (_, seed) => source.with('seed', seed));
  const results = await Promise.all(sources.map((each) => runScenario(each, { nats })));
  for (const [at, each] of sources.entries()) expect(results[at]).toEqual(await runScenario(each));
  expect(new Set(results.map(({ summary }) => summary.digest)).size).toBe(10);
});

test('a promise from onProgress pauses a run, and the signal cancels it', async () => {
  const stop = new AbortController();
  const source = sourceOf({ ...sharded.scenario, tick: '1s' }, sharded.files);
  let held;
  const onProgress = (progress) => {
    held = progress;
    return new Promise(() => {});
  };
  const run = runScenario(source, { nats, signal: stop.signal, onProgress });
  const latest = async () => (await api.list()).runs[0];
  while ((await latest())?.state !== RunState.PAUSED) await sleep(50);
  expect(held.targets.map(({ name }) => name)).toEqual(['web', 'api']);
  stop.abort(new Error('Enough.'));
  await expect(run).rejects.toThrow('Enough.');
  expect((await latest()).state).toBe(RunState.CANCELLED);
});

test("a worker gives a sweep this machine's results", async () => {
  const source = sourceOf(sharded.scenario, sharded.files);
  const options = { vary: [parseAxis('services.0.replica.capacity=40,80')], seeds: 2, threads: 1 };
  expect((await sweep(source, { ...options, nats })).summary).toEqual((await sweep(source, options)).summary);
});

test('a sweep that was cancelled goes on from its finished runs', async () => {
  // Seconds of work, so that the sweep is still going when the cancellation arrives.
  const scenario = { ...sharded.scenario, tick: '1m' };
  const source = sourceOf(scenario, sharded.files);
  const options = { seeds: 60, threads: 1 };
  const out = scratch();
  const cancel = async () => api.cancel({ id: (await api.list()).runs[0].id });
  let cancelled;
  const onProgress = () => {
    cancelled ??= cancel();
  };
  await expect(sweep(source, { ...options, nats, out, onProgress })).rejects.toThrow('was cancelled');
  const { id } = (await cancelled).run;
  const folder = scratch({ ...sharded.files, 'scenario.json': scenario });
  const { runs } = await cloudtickJson(
    ['sweep', 'scenario.json', '--seeds', '60', '--nats', nats, '--out', out],
    folder,
  );
  expect(runs).toEqual((await sweep(source, options)).summary.runs);
  expect((await api.list()).runs[0]).toMatchObject({ id, state: RunState.CANCELLED });
});

test('an absent service is named, and nothing is written', async () => {
  const bare = await startNats();
  onTestFinished(() => bare.stop());
  const folder = scratch(sharded.files);
  const result = await cloudtick(['run', 'scenario.json', '--nats', bare.url], folder);
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('No coordinator is connected') });
  expect(existsSync(join(folder, 'runs'))).toBe(false);
});

test('`cluster` stops cleanly, and a stopped server is a clear error that shows no password', async () => {
  expect((await cluster.stop('SIGINT')).status).toBe(0);
  const failure = await runScenario(sourceOf(sharded.scenario, sharded.files), {
    nats: nats.replace('//', '//ada:secret@'),
  }).catch((cause) => cause);
  expect(failure.message).toContain(`Cannot reach NATS at ${nats}`);
});
