import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { cloudtick, cloudtickJson, start } from '../support/cli.ts';
import { mixedFiles, mixedScenario } from '../support/mixed-scenario.ts';
import { natsCommand, startNats } from '../support/nats.ts';
import { scratch } from '../support/scratch.ts';

const SERVICES = ['coordinator', 'datacenter', 'scheduler', 'predictor', 'scaler'];
const files = { ...mixedFiles, 'scenario.json': mixedScenario };
let nats;

beforeAll(async () => {
  nats = await startNats();
});
afterAll(() => nats?.stop());

async function serve(names) {
  const services = Object.fromEntries(
    names.map((name) => [name, start(['serve', name, '--nats', nats.url, '--patience', '1s'])]),
  );
  onTestFinished(() => Promise.all(Object.values(services).map((service) => service.stop())));
  await Promise.all(Object.values(services).map((service) => service.until(/"msg":"ready"/)));
  return services;
}

test('five processes give the result of one', async () => {
  const folder = scratch(files);
  await serve(SERVICES);
  const local = await cloudtickJson(['run', 'scenario.json'], folder);
  expect(await cloudtickJson(['run', 'scenario.json', '--nats', nats.url], folder)).toEqual(local);
});

test('an absent service is named, and nothing is written', async () => {
  const folder = scratch(files);
  await serve(SERVICES.filter((name) => name !== 'predictor'));
  const result = await cloudtick(['run', 'scenario.json', '--nats', nats.url], folder);
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('No predictor is connected') });
  expect(existsSync(join(folder, 'runs'))).toBe(false);
});

test('a service that dies during a run is named', async () => {
  const { scaler } = await serve(SERVICES);
  const run = start(['run', 'scenario.json', '--set', 'tick=1s', '--nats', nats.url], { cwd: scratch(files) });
  await scaler.until(/actor started/);
  await setTimeout(500);
  await scaler.stop('SIGKILL');
  expect(await run.exited).toMatchObject({ status: 1, stderr: expect.stringContaining('No scaler is connected') });
});

test('`cluster` serves runs until it is stopped, and a stopped server is a clear error', async () => {
  const folder = scratch(files);
  const cluster = start(['cluster', '--port', '0'], {
    env: { PATH: `${process.env.PATH}${delimiter}${dirname(natsCommand())}` },
  });
  onTestFinished(() => cluster.stop());
  const [url] = await cluster.until(/(?<=--nats )nats:\S+/);
  expect((await cloudtickJson(['run', 'scenario.json', '--nats', url], folder)).jobs.completed).toBe(600);
  expect((await cluster.stop('SIGINT')).status).toBe(0);
  const result = await cloudtick(['run', 'scenario.json', '--nats', url], folder);
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('Cannot reach NATS') });
});
