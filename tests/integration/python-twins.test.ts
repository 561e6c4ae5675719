import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cloudtick, cloudtickJson, ROOT, start } from '../support/cli.ts';
import { mixedFiles, mixedScenario } from '../support/mixed-scenario.ts';
import { eventually, program } from '../support/programs.ts';
import { scratch } from '../support/scratch.ts';

const env = { CLOUDTICK_PYTHON: program('python3') };
const EXAMPLES = {
  headroom: 'services.0.scaler.policy',
  'moving-average': 'predictor.model',
  'largest-first': 'scheduler.policy',
};
const plugins = (extension, names = Object.keys(EXAMPLES)) =>
  names.flatMap((name) => ['--plugin', `${ROOT}examples/plugins/${name}.${extension}`]);
const folderWith = (files) => scratch({ 'scenario.yaml': mixedScenario, ...mixedFiles, ...files });

/** Every digest in what a command prints. */
async function digestsOf(args, folder) {
  return JSON.stringify(await cloudtickJson(args, folder, env)).match(/(?<="digests?":\[?")\w+/g);
}

test.each(Object.entries(EXAMPLES))('%s.py gives the digest of its twin', async (name, key) => {
  const folder = folderWith();
  const run = (extension) =>
    digestsOf(['run', 'scenario.yaml', ...plugins(extension, [name]), '--set', `${key}=${name}`], folder);
  const python = await run('py');
  expect(python).toEqual(await run('js'));
  expect(python).not.toEqual(await digestsOf(['run', 'scenario.yaml'], folder));
});

test.each([
  ['compare', '--scalers', 'threshold,headroom', '--set', 'scheduler.policy=largest-first'],
  [
    'sweep',
    '--vary',
    'predictor.steps=1,3,9',
    '--vary',
    'scheduler.policy=fifo,largest-first',
    '--set',
    'predictor.model=moving-average',
  ],
])(
  '%s gives the same results as with the twins',
  async (command, ...flags) => {
    const folder = folderWith();
    const run = (extension) => digestsOf([command, 'scenario.yaml', ...plugins(extension), ...flags], folder);
    const python = await run('py');
    expect(new Set(python).size).toBeGreaterThan(1);
    expect(python).toEqual(await run('js'));
  },
  300_000,
);

test("the manual's commands run", async () => {
  const commands = readFileSync(`${ROOT}docs/python.md`, 'utf8').match(/(?<=^\$ cloudtick ).*/gm);
  expect(commands).toHaveLength(3);
  for (const command of commands) {
    expect(await cloudtick([...command.split(' '), '--out', join(scratch(), 'out')], ROOT, env)).toMatchObject({
      status: 0,
    });
  }
}, 600_000);

test('globals do not carry over from one run to the next', async () => {
  const counting =
    'from cloudtick import scaler\ncalls = []\n@scaler\ndef mine(*, unused=0):\n    calls.append(0)\n    return 1 + len(calls) // 50\n';
  const args = ['sweep', 'scenario.yaml', '--plugin', 'mine.py', '--set', 'services.0.scaler.policy=mine'];
  const values = Array.from({ length: 6 }, (_, at) => at).join();
  const digests = await digestsOf(
    [...args, '--vary', `services.0.scaler.unused=${values}`],
    folderWith({ 'mine.py': counting }),
  );
  expect([digests.length, new Set(digests).size]).toEqual([6, 1]);
});

test('after kill -9, a run with all three goes on from its checkpoint to the same digest', async () => {
  const folder = folderWith();
  const settings = Object.entries(EXAMPLES).flatMap(([name, key]) => ['--set', `${key}=${name}`]);
  const args = (extension) => ['run', 'scenario.yaml', ...plugins(extension), ...settings, '--set', 'tick=15s'];
  const killed = start([...args('py'), '--out', 'out', '--checkpoint-every', '100ms'], { cwd: folder, env });
  await eventually(() => existsSync(join(folder, 'out', 'checkpoint.bin')));
  await killed.stop('SIGKILL');
  const { stdout, stderr } = await cloudtick([...args('py'), '--out', 'out', '--resume', '--json'], folder, env);
  expect(stderr).toContain('Going on with the run');
  expect([JSON.parse(stdout).digest]).toEqual(await digestsOf(args('js'), folder));
}, 300_000);
