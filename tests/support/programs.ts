import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** The path of a program under $CLOUDTICK_TOOLS/bin or on the PATH. */
export function program(name) {
  const tools = process.env.CLOUDTICK_TOOLS;
  const folders = [...(tools ? [join(tools, 'bin')] : []), ...process.env.PATH.split(delimiter)];
  const found = folders.map((folder) => join(folder, name)).find(existsSync);
  if (!found) throw new Error(`These tests need ${name}, on the PATH or in $CLOUDTICK_TOOLS/bin.`);
  return found;
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Resolves with the first truthy result of `look`. */
export async function eventually(look, what = String(look), timeoutMs = 100_000) {
  for (const endMs = Date.now() + timeoutMs; Date.now() < endMs; await sleep(200)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`Waited in vain for ${what}.`);
}

/** A folder for a server's files, and the servers that run in it. `stop` ends them and removes it. */
export function serverFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'cloudtick-server-'));
  const running = [];
  const stop = async () => {
    for (const { child, closed } of running.splice(0).reverse()) {
      child.kill('SIGKILL');
      await closed;
    }
    rmSync(folder, { recursive: true, force: true });
  };
  async function start(name, args, isReady, env = {}) {
    const child = spawn(program(name), args, { cwd: folder, env: { ...process.env, ...env } });
    running.push({ child, closed: once(child, 'close') });
    let log = '';
    const keep = (text) => {
      log = (log + text).slice(-4000);
    };
    for (const stream of [child.stdout, child.stderr]) stream.on('data', keep);
    try {
      await eventually(
        () => {
          if (child.exitCode !== null) throw new Error(`${name} exited with ${child.exitCode}.`);
          return isReady().catch(() => false);
        },
        `${name} to be ready`,
        170_000,
      );
    } catch (cause) {
      await stop();
      throw new Error(`${cause.message}\n${log}`);
    }
  }
  return { folder, start, stop };
}
