import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ROOT } from '../support/cli.ts';
import { scratch } from '../support/scratch.ts';

const TIMEOUT_MS = 900_000;
// What `npm run` sets would make an npm started here act on this checkout.
const outside = Object.entries(process.env).filter(
  ([name]) => !/^npm_(package|lifecycle|command|config_(local_)?prefix)/.test(name),
);
const env = {
  ...Object.fromEntries(outside),
  ONNXRUNTIME_NODE_INSTALL: 'skip',
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
};
const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });

async function expectItToWork(command) {
  const cwd = scratch();
  run(cwd, command, 'init');
  const summary = JSON.parse(run(cwd, command, 'run', 'scenario.yaml', '--json'));
  expect(summary.services[0].policy).toBe('predictive');
  expect(summary.actors.predictor.trainings).toBeGreaterThan(0);

  const ui = spawn(command, ['ui', '--port', '0'], { cwd, env, stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => ui.kill() && once(ui, 'exit'));
  let url;
  for await (const line of createInterface(ui.stdout)) {
    url = /http:\/\/\S+/.exec(line)?.[0];
    if (url) break;
  }
  const [, script] = /<script[^>]* src="([^"]+)"/.exec(await (await fetch(url)).text());
  expect((await fetch(new URL(script, url))).status).toBe(200);
}

test(
  'installed from `npm pack`, it runs, serves its page and has types',
  async () => {
    const project = scratch({ 'package.json': { type: 'module', private: true } });
    // Packing would build again, under the feet of tests that are using dist/.
    const copy = scratch();
    cpSync(ROOT, copy, {
      recursive: true,
      filter: (path) => !/[\\/](node_modules|\.git|\.cache|runs)$/.test(path.slice(ROOT.length - 1)),
    });
    run(copy, 'npm', 'pkg', 'delete', 'scripts.prepare');
    run(copy, 'npm', 'pack', '--pack-destination', project);
    run(project, 'npm', 'install', `./${readdirSync(project).find((name) => name.endsWith('.tgz'))}`);
    await expectItToWork(join(project, 'node_modules/.bin/cloudtick'));

    writeFileSync(
      join(project, 'study.ts'),
      `import { defineScaler, simulate, z } from 'cloudtick';
    const digest: string = (await simulate({ jobs: { trace: 'a.csv' } })).summary.digest;
    defineScaler({ name: 'n', description: digest, params: z.object({ size: z.number() }), create: ({ size }) => ({ decide: ({ demand }) => ({ replicas: size * demand, reason: '' }) }) });
    // @ts-expect-error: a seed is a number
    await simulate({ seed: 'one' });`,
    );
    const options = [
      '--strict',
      '--noEmit',
      '--module',
      'nodenext',
      '--target',
      'es2023',
      '--types',
      'node',
      '--typeRoots',
      join(ROOT, 'node_modules/@types'),
    ];
    expect(run(project, join(ROOT, 'node_modules/.bin/tsc'), ...options, 'study.ts')).toBe('');
  },
  TIMEOUT_MS,
);

describe('from a git URL', { timeout: TIMEOUT_MS }, () => {
  function commitEverything() {
    const repository = scratch();
    const files = run(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
    for (const file of files.filter((path) => path && existsSync(join(ROOT, path)))) {
      mkdirSync(dirname(join(repository, file)), { recursive: true });
      cpSync(join(ROOT, file), join(repository, file));
    }
    run(repository, 'git', 'init', '-q');
    run(repository, 'git', 'add', '-A');
    run(repository, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.invalid', 'commit', '-qm', 'All');
    return `git+${pathToFileURL(repository)}`;
  }

  test('installed in a project, it runs and serves its page', async () => {
    const project = scratch({ 'package.json': { private: true } });
    run(project, 'npm', 'install', commitEverything());
    await expectItToWork(join(project, 'node_modules/.bin/cloudtick'));
  });

  test('packed and then installed globally, it runs and serves its page', async () => {
    const prefix = scratch();
    run(prefix, 'npm', 'pack', commitEverything());
    run(prefix, 'npm', 'install', '--global', '--prefix', prefix, ...readdirSync(prefix));
    await expectItToWork(join(prefix, 'bin/cloudtick'));
  });

  test('a global install in one step is refused, with the two that work', () => {
    const prefix = scratch();
    const install = () => run(prefix, 'npm', 'install', '--global', '--prefix', prefix, commitEverything());
    expect(install).toThrow('npm pack GIT_URL && npm install --global');
  });
});
