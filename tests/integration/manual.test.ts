import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, ROOT } from '../support/cli.ts';
import { manual } from '../support/manual.ts';
import { scratch } from '../support/scratch.ts';

/** A page's `sh` blocks, in order. `npm` lines are the ones that CI itself and the packaging test run. */
const scripts = manual()
  .map(({ file, text }) => ({
    file,
    script: Array.from(text.matchAll(/^```sh\n(.*?)^```/gms), ([, block]) => block.replace(/^npm .*\n/gm, '')).join(''),
  }))
  .filter(({ script }) => script.trim() !== '');

test.each(scripts)(
  'the commands of $file run as written',
  ({ script }) => {
    const cwd = scratch();
    cpSync(join(ROOT, 'examples'), join(cwd, 'examples'), { recursive: true });
    mkdirSync(join(cwd, 'node_modules'));
    symlinkSync(ROOT, join(cwd, 'node_modules/cloudtick'));
    const env = { ...process.env, PATH: `${process.env.CLOUDTICK_TOOLS}/bin:${process.env.PATH}` };
    const command = `cloudtick() { "${process.execPath}" "${BIN}" "$@"; }`;
    const { status, stderr } = spawnSync('bash', ['-exc', `${command}\n${script}`], { cwd, env, encoding: 'utf8' });
    expect(status, stderr).toBe(0);
  },
  600_000,
);
