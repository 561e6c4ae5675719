import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { INSTALL_HINT, startNatsServer } from '@cloudtick/transport/nats';
import { ROOT } from './cli.ts';

const CACHED = join(ROOT, '.cache', 'nats-server');

/** A real NATS server: from the PATH, else in a container, else from Debian's package. */
export async function startNats() {
  const installed = installedCommand();
  if (installed) return startNatsServer({ command: installed });
  return (await startInContainer()) ?? startNatsServer({ command: natsCommand() });
}

/** The path of a nats-server program, for tests that must start one themselves. */
export function natsCommand() {
  try {
    return installedCommand() ?? unpackDebianPackage();
  } catch (cause) {
    throw new Error(`These tests need nats-server. ${INSTALL_HINT}`, { cause });
  }
}

function installedCommand() {
  return ['nats-server', '/usr/sbin/nats-server', CACHED].find(
    (command) => spawnSync(command, ['--version']).status === 0,
  );
}

async function startInContainer() {
  try {
    const { GenericContainer, Wait } = await import('testcontainers');
    const container = await new GenericContainer('nats:2.10')
      .withCommand(['-js'])
      .withExposedPorts(4222)
      .withWaitStrategy(Wait.forLogMessage('Server is ready'))
      .start();
    return { url: `nats://${container.getHost()}:${container.getMappedPort(4222)}`, stop: () => container.stop() };
  } catch {
    return undefined;
  }
}

/** Needs no root: the package lists go to a folder of our own. */
function unpackDebianPackage() {
  mkdirSync(join(ROOT, '.cache'), { recursive: true });
  const cwd = mkdtempSync(join(ROOT, '.cache', 'apt-'));
  const run = (command, ...args) => execFileSync(command, args, { cwd, stdio: 'pipe' });
  try {
    mkdirSync(join(cwd, 'lists', 'partial'), { recursive: true });
    const own = ['-o', `Dir::State::Lists=${cwd}/lists`, '-o', `Dir::Cache=${cwd}`];
    run('apt-get', ...own, 'update');
    run('apt-get', ...own, 'download', 'nats-server');
    run(
      'dpkg',
      '-x',
      readdirSync(cwd).find((name) => name.endsWith('.deb')),
      'files',
    );
    renameSync(['sbin', 'bin'].map((folder) => join(cwd, 'files/usr', folder, 'nats-server')).find(existsSync), CACHED);
    return CACHED;
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
