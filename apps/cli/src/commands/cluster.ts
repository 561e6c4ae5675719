import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { RunError } from '@cloudtick/kernel';
import { SERVICES } from '@cloudtick/protocol';
import type { Command } from 'commander';
import { interruption } from '../interrupt.ts';
import { port } from '../options.ts';

export function addCluster(program: Command): void {
  program
    .command('cluster')
    .description('run NATS and every service on this machine, until Ctrl-C')
    .option('--port <n>', "NATS's port on 127.0.0.1; 0 picks a free one", port, 4222)
    .action(cluster);
}

async function cluster(flags: { port: number }): Promise<void> {
  const { startNatsServer } = await import('@cloudtick/engine/cluster');
  const interrupted = once(interruption(), 'abort');
  const server = await startNatsServer(flags);
  const services = SERVICES.map((service) => startService(service, server.url));
  const stopped = Promise.race([
    interrupted,
    ...services.map(({ name, exited }) =>
      exited.then(([status]) => status === 0 || Promise.reject(new RunError(`The ${name} stopped.`))),
    ),
  ]);
  try {
    await Promise.race([stopped, Promise.all(services.map(({ ready }) => ready))]);
    console.log(`The cluster is ready. Ctrl-C stops it.\nTry: cloudtick run scenario.yaml --nats ${server.url}`);
    await stopped;
  } finally {
    for (const { child } of services) child.kill();
    await Promise.all(services.map(({ exited }) => exited));
    await server.stop();
  }
}

function startService(name: string, url: string) {
  const child = spawn(process.execPath, [process.argv[1], 'serve', name, '--nats', url], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const ready = new Promise<void>((resolve) => {
    createInterface(child.stderr).on('line', (line) => {
      console.error(line);
      if (line.includes('"msg":"ready"')) resolve();
    });
  });
  return { name, child, ready, exited: once(child, 'exit') };
}
