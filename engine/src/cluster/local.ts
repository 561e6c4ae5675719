import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { RunError } from '@cloudtick/kernel';
import { SERVICES } from '@cloudtick/protocol';
import { type LocalServer, startNatsServer } from '@cloudtick/transport/nats';
import type { Component } from './names.ts';

const RESTART_MS = 1000;

export interface Member {
  component: Component;
  metricsPort: number;
  grpcPort?: number;
}

export interface LocalClusterOptions {
  /** The script of the `cloudtick` command. */
  program: string;
  port: number;
  store?: string;
  workers: number;
  grpcPort: number;
  /** The first of consecutive ports, or 0 for free ones. */
  metricsPort: number;
  plugins: string[];
  signal: AbortSignal;
  onLog(line: string): void;
  onReady(url: string, members: Member[]): void;
}

interface Supervised<T> {
  /** What it said of itself once it was ready. */
  ready: Promise<T>;
  ended: Promise<unknown>;
  stop(): void;
}

/** Runs NATS and every service on this machine until `signal` aborts. Whatever dies is started again, on its ports. */
export async function runLocalCluster(options: LocalClusterOptions): Promise<void> {
  const { port, store, workers, grpcPort, metricsPort, signal } = options;
  const aborted = signal.aborted ? Promise.resolve() : once(signal, 'abort').then(() => {});
  const server = supervise(
    (last?: LocalServer) => startServer(last ? Number(new URL(last.url).port) : port, store),
    options,
  );
  let services: Supervised<Member>[] = [];
  try {
    const { url } = await server.ready;
    services = [...SERVICES, ...new Array<Component>(workers).fill('worker')].map((component, at) => {
      const first = {
        component,
        metricsPort: metricsPort && metricsPort + at,
        grpcPort: at === 0 ? grpcPort : undefined,
      };
      return supervise((last?: Member) => startService(last ?? first, url, options), options);
    });
    const members = await Promise.race([Promise.all(services.map(({ ready }) => ready)), aborted]);
    if (members) options.onReady(url, members);
    await aborted;
  } finally {
    // The services need the server for their last checkpoints.
    for (const group of [services, [server]]) {
      for (const member of group) member.stop();
      await Promise.all(group.map(({ ended }) => ended));
    }
  }
}

/** Starts a process again whenever it ends, unless it was stopped or has never been ready. */
function supervise<T>(start: (last?: T) => Supervised<T>, { signal, onLog }: LocalClusterOptions): Supervised<T> {
  let current = start();
  let stopped = false;
  const { ready } = current;
  const keepUp = async (last: T) => {
    for (;;) {
      await current.ended;
      if (!stopped && !signal.aborted) await sleep(RESTART_MS);
      if (stopped || signal.aborted) return;
      onLog('A process of the cluster has stopped, and is started again.');
      current = start(last);
      current.ready.catch((cause: Error) => onLog(cause.message));
    }
  };
  return {
    ready,
    ended: ready.then(keepUp, () => {}),
    stop() {
      stopped = true;
      current.stop();
    },
  };
}

function startServer(port: number, store: string | undefined): Supervised<LocalServer> {
  const ready = startNatsServer({ port, store });
  return {
    ready,
    ended: ready.then(
      ({ ended }) => ended,
      () => {},
    ),
    stop: () =>
      ready.then(
        (server) => server.stop(),
        () => {},
      ),
  };
}

function startService(
  member: Member,
  url: string,
  { program, plugins, onLog }: LocalClusterOptions,
): Supervised<Member> {
  const { component, metricsPort, grpcPort } = member;
  const args = [
    ...['serve', component, '--nats', url, '--metrics-port', String(metricsPort)],
    ...(grpcPort === undefined ? [] : ['--grpc-port', String(grpcPort)]),
    ...plugins.flatMap((file) => ['--plugin', file]),
  ];
  const child = spawn(process.execPath, [program, ...args], { stdio: ['ignore', 'ignore', 'pipe'] });
  const ended = once(child, 'close');
  const ready = new Promise<Member>((resolve, reject) => {
    createInterface(child.stderr).on('line', (line) => {
      onLog(line);
      if (line.endsWith('"msg":"ready"}')) resolve({ ...JSON.parse(line), component });
    });
    ended.then(() => reject(new RunError(`The ${component} could not start.`)), reject);
  });
  return { ready, ended, stop: () => child.kill() };
}
