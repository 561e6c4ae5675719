import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openProvider } from '@cloudtick/datacenter/providers';
import { provider as providerSchema } from '@cloudtick/scenario/provider';
import { ServerCredentials } from '@grpc/grpc-js';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT, start } from '../support/cli.ts';
import { scriptedAdapter } from '../support/live.ts';
import { program } from '../support/programs.ts';
import { startPrometheus } from '../support/prometheus.ts';
import { scratch } from '../support/scratch.ts';

test('the example scales the example adapter', async () => {
  const prometheus = await startPrometheus();
  onTestFinished(() => prometheus.stop());
  const adapter = spawn(process.execPath, [`${ROOT}examples/live/adapter.js`, '0']);
  onTestFinished(() => adapter.kill());
  const [address] = /127\S+/.exec(await once(adapter.stdout, 'data'));
  const settings = [`provider.address=${address}`, `demand.prometheus=${prometheus.url}`].flatMap((setting) => [
    '--set',
    `services.0.${setting}`,
  ]);
  const live = start(['live', `${ROOT}examples/live/grpc.yaml`, '--apply', ...settings], { cwd: scratch() });
  onTestFinished(() => live.stop('SIGKILL'));
  await live.until(/scaled from 2 to/);
  const { status, stdout } = await live.stop('SIGINT');
  expect([status, stdout]).toEqual([0, expect.stringContaining('Report: runs/grpc-')]);
});

test('over TLS, an adapter is trusted only with its authority', async () => {
  const cwd = scratch();
  const request =
    'req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=localhost -addext subjectAltName=DNS:localhost';
  execFileSync(program('openssl'), request.split(' '), { cwd, stdio: 'pipe' });
  const [private_key, cert_chain] = ['key', 'cert'].map((name) => readFileSync(join(cwd, name)));
  const { provider } = await scriptedAdapter(3, ServerCredentials.createSsl(null, [{ private_key, cert_chain }]));
  const read = async (keys) => {
    const opened = await openProvider(
      providerSchema.parse({ ...provider, address: provider.address.replace('127.0.0.1', 'localhost'), ...keys }),
    );
    return opened.read().finally(() => opened.close());
  };
  expect((await read({ caFile: join(cwd, 'cert') })).replicas).toBe(3);
  await expect(read({ tls: true })).rejects.toThrow('UNAVAILABLE');
});
