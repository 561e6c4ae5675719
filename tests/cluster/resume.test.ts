import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { runScenario } from '@cloudtick/engine';
import { Checkpoint } from '@cloudtick/protocol';
import { expect, test } from 'vitest';
import { randomSource, taskTable } from '../../bench/inputs.js';
import { cloudtick, cloudtickJson, start } from '../support/cli.ts';
import { shardedScenario } from '../support/cluster.ts';
import { scratch } from '../support/scratch.ts';
import { sourceOf } from '../support/simulate.ts';

const { scenario, files } = shardedScenario({ shards: 1, tasks: 12_000 });
scenario.datacenters[0].hosts[0].count = 3;

/** Leaves a checkpoint from half-way in `folder`/out, as Ctrl-C would. */
async function interrupted(given = files) {
  const source = sourceOf(scenario, given);
  const stop = new AbortController();
  const onProgress = ({ share, simulatedMs }) =>
    void ((share ?? simulatedMs / 86_400_000) > 0.5 && stop.abort(new Error('Stopped.')));
  const options = { out: join(source.folder, 'out'), checkpoints: {}, signal: stop.signal, onProgress };
  await expect(runScenario(source, options)).rejects.toThrow(/Stopped\.\n.*--resume/);
  return source.folder;
}

const resume = ['run', 'scenario.json', '--out', 'out', '--resume'];

test('a streamed run goes on from its checkpoint to the undisturbed result', async () => {
  const folder = await interrupted();
  const file = join(folder, 'out', 'checkpoint.bin');
  const bytes = readFileSync(file);
  expect(Checkpoint.decode(bytes).streamed).toBe(true);
  const undisturbed = await cloudtickJson(['run', 'scenario.json'], folder);

  expect(await cloudtick(resume.slice(0, -1), folder)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Add --resume'),
  });
  expect(await cloudtick([...resume, '--set', 'seed=2'], folder)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('another scenario'),
  });
  expect(readFileSync(file).equals(bytes)).toBe(true);

  const { stdout, stderr } = await cloudtick([...resume, '--json'], folder);
  expect(stderr).toContain('Going on with the run');
  expect(JSON.parse(stdout)).toEqual(undisturbed);
  expect(existsSync(file)).toBe(false);
});

test('a checkpoint is refused once an input has changed, and one from another version is not used', async () => {
  const folder = await interrupted();
  const file = join(folder, 'out', 'checkpoint.bin');
  writeFileSync(join(folder, 'jobs.csv'), taskTable(randomSource(4), { tasks: 50, cores: 8, days: 1 }));
  expect(await cloudtick(resume, folder)).toMatchObject({ status: 2, stderr: expect.stringContaining('have changed') });

  writeFileSync(file, Checkpoint.encode({ ...Checkpoint.decode(readFileSync(file)), version: '0.0.1' }).finish());
  const { stdout, stderr } = await cloudtick([...resume, '--json'], folder);
  expect(stderr).toContain('starts again from time 0');
  expect(JSON.parse(stdout).jobs.submitted).toBe(50);
});

test('after kill -9, --resume finds the run by itself', async () => {
  const folder = scratch(files);
  const args = ['run', 'scenario.json', '--set', 'tick=2s', '--checkpoint-every', '20ms'];
  const run = start(args, { cwd: folder });
  const runs = () => (existsSync(join(folder, 'runs')) ? readdirSync(join(folder, 'runs')) : []);
  while (
    run.child.exitCode === null &&
    !runs().some((name) => existsSync(join(folder, 'runs', name, 'checkpoint.bin')))
  )
    await sleep(5);
  expect((await run.stop('SIGKILL')).status).toBe(null);
  const resumed = await cloudtickJson([...args, '--resume'], folder);
  expect(runs()).toHaveLength(1);
  expect(resumed).toEqual(await cloudtickJson(args.slice(0, -2), folder));
});
