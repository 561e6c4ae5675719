import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { loadCatalog } from '@cloudtick/engine/plugins';
import { expect, test } from 'vitest';
import { cloudtick, cloudtickJson, ROOT } from '../support/cli.ts';
import { mixedFiles, mixedScenario } from '../support/mixed-scenario.ts';
import { scratch } from '../support/scratch.ts';
import { summaryOf } from '../support/simulate.ts';

const EXAMPLES = ['largest-first', 'headroom', 'moving-average'].map((name) => [
  `${name}.js`,
  readFileSync(`${ROOT}examples/plugins/${name}.js`, 'utf8'),
]);

test('the examples work far from any node_modules, on every thread, and their hashes are recorded', async () => {
  const scenario = { ...mixedScenario, scheduler: { policy: 'largest-first' }, predictor: { model: 'moving-average' } };
  const folder = scratch({ ...mixedFiles, ...Object.fromEntries(EXAMPLES), 's.json': scenario });
  const plugins = EXAMPLES.flatMap(([name]) => ['--plugin', name]);
  const args = ['compare', 's.json', ...plugins, '--scalers', 'predictive,headroom', '--seeds', '10', '--threads', '2'];
  const { policies, inputs, isRandom } = await cloudtickJson(args, folder);
  expect(isRandom).toBe(false);
  expect(policies[1].figures.jobsNotCompleted.mean).toBe(0);
  expect(policies[1].figures.scalingActions.mean).toBeGreaterThan(10);
  const hashes = EXAMPLES.map(([, text]) => createHash('sha256').update(text).digest('hex'));
  expect(inputs.map(({ sha256 }) => sha256)).toEqual(expect.arrayContaining(hashes));
});

const catalogOf = (name, text) => loadCatalog([`${scratch({ [name]: text })}/${name}`]);
const runWith = (catalog, scheduler) =>
  summaryOf({ datacenters: mixedScenario.datacenters, jobs: mixedScenario.jobs, scheduler }, mixedFiles, { catalog });

test('plain defaults are checked parameters', async () => {
  const catalog = await catalogOf(...EXAMPLES[0]);
  const policy = 'largest-first';
  expect((await runWith(catalog, { policy, depth: 1 })).digest).toBe((await runWith(catalog, {})).digest);
  await expect(runWith(catalog, { policy, depth: 'deep' })).rejects.toThrow('scheduler.depth: expected a number');
  await expect(runWith(catalog, { policy, dept: 1 })).rejects.toThrow('Did you mean "depth"?');
});

test.each([
  ['export default { name: "mine", create() {} };', 'exports no scheduler'],
  ['export const scheduler = { create() {} };', 'needs a name'],
  ['export const scheduler = { name: "fifo", create() {} };', 'already a scheduler named "fifo"'],
  ['export const scheduler = { name: "mine" };', 'has no create function'],
  ['export const scheduler = { name: "mine", create: () => ({ enqueue() {} }) };', 'schedule is missing'],
  ['export const scheduler = { name: "mine", create: () => ({ enqueue() {}, async schedule() {} }) };', 'async'],
  [
    'export const scheduler = { name: "mine", create: (_, { cluster }) => ({ enqueue: (task) => cluster.start(task, cluster.nodes[0]), schedule() {} }) };',
    'node 0, which has no room',
  ],
])('a faulty plug-in is explained: %s', async (text, message) => {
  await expect(catalogOf('mine.mjs', text).then((catalog) => runWith(catalog, { policy: 'mine' }))).rejects.toThrow(
    message,
  );
});

test('a plug-in that never finishes loading fails the command', async () => {
  const folder = scratch({ ...mixedFiles, 'mine.mjs': 'await new Promise(() => {});\n' });
  const { status, stderr } = await cloudtick(['run', 'jobs.csv', '--plugin', 'mine.mjs'], folder);
  expect(stderr).toContain('can no longer happen');
  expect(status).toBe(1);
});

test('a plug-in that throws as it loads is bad input, with its line', async () => {
  const folder = scratch({ ...mixedFiles, 'mine.js': 'export const a = 1;\nmissing();\n' });
  const { status, stderr } = await cloudtick(['run', 'jobs.csv', '--plugin', 'mine.js'], folder);
  expect(stderr).toMatch(/^error: .*mine.js:2: could not be loaded: missing is not defined\n$/);
  expect(status).toBe(2);
});
