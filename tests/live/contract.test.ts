import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { ROOT } from '../support/cli.ts';
import { providerContract } from '../support/provider-contract.ts';

providerContract('simulated');

providerContract('grpc', async () => {
  const adapter = spawn(process.execPath, [`${ROOT}examples/live/adapter.js`, '0'], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => adapter.kill());
  const [address] = /127\S+/.exec(await once(adapter.stdout, 'data'));
  return { block: { kind: 'grpc', address, target: 'web' } };
});
