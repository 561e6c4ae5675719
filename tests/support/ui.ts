import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { afterAll } from 'vitest';
import { start } from './cli.ts';

/** Starts `cloudtick ui` on a free loopback port. `send` can set any header, which fetch cannot. */
export async function startUi(workspace, args = [], env = {}) {
  const server = start(['ui', '--port', '0', '--workspace', workspace, ...args], { env });
  const [url] = await server.until(/http:\/\/[\d.]+:\d+(?=[/ ])/);
  const send = (method, path, body?, headers = {}) =>
    new Promise((resolve, reject) => {
      const type = Buffer.isBuffer(body) ? 'application/octet-stream' : 'application/json';
      const options = { method, path, headers: { ...(body && { 'content-type': type }), ...headers } };
      request(url, options, async (response) => {
        const answer = await text(response);
        const isJson = response.headers['content-type']?.includes('json');
        resolve({ status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(answer) : answer });
      })
        .on('error', reject)
        .end(Buffer.isBuffer(body) ? body : JSON.stringify(body));
    });
  const get = async (path) => (await send('GET', `/api/${path}`)).body;
  const post = async (path, body = {}) => (await send('POST', `/api/${path}`, body)).body;
  const until = async (id, isReached = ({ state }) => ['done', 'failed', 'cancelled'].includes(state)) => {
    for (; ; await setTimeout(25)) {
      const entry = await get(`results/${id}`);
      if (isReached(entry)) return entry;
    }
  };
  /** Starts work and waits for its end. */
  const perform = async (work) => until((await post('results', work)).id);
  return { url, send, get, post, until, perform, stop: server.stop };
}

/** A folder that lasts as long as the suite that asks for it. */
export function lastingFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'cloudtick-test-')));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
