import { createHash, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { InputError } from '@cloudtick/kernel';

const METRICS_TYPE = 'text/plain; version=0.0.4; charset=utf-8';

export interface Listening {
  /** By default, loopback. Any other address needs a token. */
  host?: string;
  /** What callers must send as `Authorization: Bearer`. */
  token?: string;
}

export interface Probes extends Listening {
  /** 0 picks a free one. */
  port: number;
  isReady(): boolean;
  /** In Prometheus's text format. */
  metrics(): Promise<string>;
}

/** The address to bind, once it is known to be safe. */
export function checkedHost({ host = '127.0.0.1', token }: Listening): string {
  if (token || /^(127(\.\d+){3}|::1|localhost)$/.test(host)) return host;
  throw new InputError('--host', `${host} is open to other machines, so it needs a token`, 'Set CLOUDTICK_TOKEN.');
}

export function isAuthorised({ token }: Listening, authorization = ''): boolean {
  const digest = (text: string) => createHash('sha256').update(text).digest();
  return !token || timingSafeEqual(digest(authorization), digest(`Bearer ${token}`));
}

/** Serves /healthz and /readyz to anyone, and /metrics to those with the token. */
export async function serveProbes(probes: Probes): Promise<{ port: number; close(): void }> {
  const server = createServer(async (request, response) => {
    const [status, body] = await answer(probes, request).catch(() => [500, 'failed\n'] as const);
    response.writeHead(status, { 'content-type': METRICS_TYPE }).end(body);
  });
  await once(server.listen(probes.port, checkedHost(probes)), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    close: () => server.close().closeAllConnections(),
  };
}

async function answer(probes: Probes, { url = '', headers }: IncomingMessage): Promise<readonly [number, string]> {
  const [path] = url.split('?');
  if (path === '/healthz') return [200, 'ok\n'];
  if (path === '/readyz') return probes.isReady() ? [200, 'ok\n'] : [503, 'not ready\n'];
  if (path !== '/metrics') return [404, 'not found\n'];
  return isAuthorised(probes, headers.authorization) ? [200, await probes.metrics()] : [401, 'needs the token\n'];
}
