import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { cloudtick, cloudtickJson, ROOT, start } from '../support/cli.ts';
import { scratch } from '../support/scratch.ts';

// Long ids make a file that is large enough to be read on another thread, from few rows.
const ROWS = 170_000;
const LATE = 160_000;
const row = (at) => `${String(at).padStart(100, '7')},${at},${1 + (at % 7)},1`;

function folderWith(change = {}) {
  const rows = Array.from({ length: ROWS }, (_, at) => change[at] ?? row(at));
  return scratch({
    'jobs.csv': `id,submit_s,runtime_s,cores\n${rows.join('\n')}\n`,
    'scenario.yaml': { datacenters: [{ hosts: [{ count: 1, cpu: 8 }] }], jobs: { trace: 'jobs.csv' } },
  });
}

const run = (change) => cloudtickJson(['run', 'scenario.yaml'], folderWith(change));

test('a large table gives one result, whether it is plain, has an odd cell late on, or is out of order', async () => {
  const plain = await run();
  expect(plain.jobs).toMatchObject({ completed: ROWS, maxWaitSeconds: 0, makespanSeconds: ROWS + 4 });
  expect((await run({ [LATE]: `1,"160 000",${1 + (LATE % 7)},1` })).digest).toBe(plain.digest);
  expect((await run({ 5: row(6), 6: row(5) })).digest).toBe(plain.digest);
});

test.each(['soon', '-1'])('in a large table, a run time of %s is refused with its line', async (runtime) => {
  const { status, stderr } = await cloudtick(
    ['run', 'scenario.yaml'],
    folderWith({ [LATE]: `1,${LATE},${runtime},1` }),
  );
  expect(stderr).toContain(`jobs.csv:${LATE + 2}: runtime_s`);
  expect(status).toBe(2);
});

test('a program that exits while a large table is being read keeps its exit status', async () => {
  const library = pathToFileURL(join(ROOT, 'dist/library.js'));
  const folder = folderWith();
  writeFileSync(
    join(folder, 'exit.mjs'),
    `import { simulate } from '${library}';
    await simulate('scenario.yaml', { onProgress: ({ jobsEnded }) => jobsEnded > 60_000 && process.exit(7) });`,
  );
  expect(await start([], { bin: 'exit.mjs', cwd: folder }).exited).toMatchObject({ status: 7, stderr: '' });
});
