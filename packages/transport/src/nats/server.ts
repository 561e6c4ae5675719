import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { RunError } from '@cloudtick/kernel';

export const INSTALL_HINT =
  'Install it with "apt-get install nats-server", "brew install nats-server", or from https://nats.io/download.';

export interface LocalServer {
  url: string;
  /** Resolves when the server has stopped, for whatever reason. */
  ended: Promise<unknown>;
  stop(signal?: NodeJS.Signals): Promise<void>;
}

export interface ServerOptions {
  /** 0 picks a free one. */
  port?: number;
  /** JetStream's folder. Without one, nothing outlasts the server. */
  store?: string;
  command?: string;
  args?: string[];
}

/** Starts nats-server with JetStream on loopback. */
export async function startNatsServer(options: ServerOptions = {}): Promise<LocalServer> {
  const { port = 0, command = 'nats-server', args = [] } = options;
  const store = options.store ?? (await mkdtemp(join(tmpdir(), 'cloudtick-nats-')));
  // Debian puts it in sbin, which an ordinary user's PATH lacks.
  const env = { ...process.env, PATH: `${process.env.PATH}${delimiter}/usr/sbin` };
  const server = spawn(command, ['-js', '-sd', store, '-a', '127.0.0.1', '-p', String(port || -1), ...args], {
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let lastLine = '';
  const ended = once(server, 'close')
    .then(
      () => `nats-server stopped: ${lastLine}`,
      () => `nats-server is not on the PATH.\n  ${INSTALL_HINT}`,
    )
    .finally(() => options.store ?? rm(store, { recursive: true, force: true }));
  const url = await new Promise<string>((resolve, reject) => {
    let address = '';
    createInterface(server.stderr).on('line', (line) => {
      lastLine = line;
      address ||= /Listening for client connections on (\S+)/.exec(line)?.[1] ?? '';
      if (line.includes('Server is ready')) resolve(`nats://${address}`);
    });
    ended.then((why) => reject(new RunError(why)));
  });
  return {
    url,
    ended,
    async stop(signal) {
      server.kill(signal);
      await ended;
    },
  };
}
