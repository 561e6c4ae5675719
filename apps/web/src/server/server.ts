import { readFile, realpath } from 'node:fs/promises';
import type { AddressInfo } from 'node:net';
import { resolve } from 'node:path';
import { errorToData, InputError } from '@cloudtick/kernel';
import { asInputError, LIMITS } from '@cloudtick/scenario';
import fastify, { type FastifyError } from 'fastify';
import * as z from 'zod';
import type { WorkerSetup } from '../worker/messages.ts';
import { api } from './api.ts';
import { type Access, guard } from './guard.ts';

export interface UiOptions extends Access, WorkerSetup {
  port: number;
}

/** The build puts these beside this module. */
const ASSETS = {
  'ui.js': 'text/javascript; charset=utf-8',
  'ui.css': 'text/css; charset=utf-8',
  'ui-font.woff2': 'font/woff2',
  'ui-icon.svg': 'image/svg+xml',
};
const PAGES = ['/', '/edit', '/data', '/runs/*', '/side-by-side'];
const SHELL = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Cloudtick</title>
<link rel="icon" href="/ui-icon.svg">
<link rel="stylesheet" href="/ui.css">
<script type="module" src="/ui.js"></script>
<body><noscript>Cloudtick's page needs JavaScript.</noscript></body>
</html>
`;

export async function startUi(options: UiOptions): Promise<{ url: string; close(): Promise<void> }> {
  const { host, port, hosts, nats, maxUploadBytes } = options;
  // Twice a scenario's limit leaves room for JSON's escapes.
  const app = fastify({
    bodyLimit: 2 * LIMITS.scenarioBytes,
    forceCloseConnections: true,
    // Starting includes loading the user's plug-ins, which take as long as they take.
    pluginTimeout: 0,
    routerOptions: { maxParamLength: 1000 },
  });
  app.addHook('onRequest', guard(options));
  app.removeContentTypeParser('text/plain');
  app.setErrorHandler((cause: FastifyError, _, reply) => {
    const error = cause instanceof z.ZodError ? new InputError('request', z.prettifyError(cause)) : cause;
    const status = error instanceof InputError ? 400 : (cause.statusCode ?? 500);
    if (status === 500) console.error(cause);
    const message = status === 500 ? `The server failed, and its log has more: ${error.message}` : error.message;
    return reply
      .code(status)
      .type('application/json')
      .send({ ...errorToData(error), message, stack: undefined });
  });
  for (const [name, type] of Object.entries(ASSETS)) {
    const content = await readFile(new URL(name, import.meta.url));
    app.get(`/${name}`, (_, reply) => reply.type(type).send(content));
  }
  for (const path of PAGES) app.get(path, (_, reply) => reply.type('text/html; charset=utf-8').send(SHELL));

  const workspace = await realpath(options.workspace).catch(asInputError(options.workspace));
  const setup = { workspace, hosts, nats, maxUploadBytes, plugins: options.plugins.map((path) => resolve(path)) };
  app.register((scope) => api(scope, setup), { prefix: '/api' });
  await app.listen({ host, port }).catch(async (cause) => {
    await app.close();
    if (cause.code !== 'EADDRINUSE') throw cause;
    throw new InputError(`--port ${port}`, 'is in use', 'Choose another, or 0 for any free port.');
  });
  const { address, family, port: bound } = app.server.address() as AddressInfo;
  return { url: `http://${family === 'IPv6' ? `[${address}]` : address}:${bound}`, close: () => app.close() };
}
