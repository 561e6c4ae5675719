import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cloudtick, cloudtickJson } from '../support/cli.ts';
import { jobTable, scratch, seriesTable } from '../support/scratch.ts';

test('the starter scenario runs, and its resolved scenario gives the same digest', async () => {
  const folder = scratch();
  expect((await cloudtick(['init'], folder)).status).toBe(0);
  const summary = await cloudtickJson(['run', 'scenario.yaml', '--out', 'first'], folder);
  expect(JSON.parse(readFileSync(join(folder, 'first/summary.json'), 'utf8'))).toEqual(summary);
  expect(readFileSync(join(folder, 'first/report.html'), 'utf8')).toContain('Demand, forecast and ready capacity');
  expect((await cloudtickJson(['run', 'first/resolved-scenario.yaml'], folder)).digest).toBe(summary.digest);
  expect(await cloudtick(['init'], folder)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('already exists'),
  });
});

test('results never replace earlier ones', async () => {
  const folder = scratch({ 'jobs.csv': jobTable(['0,10,1']) });
  await cloudtickJson(['run', 'jobs.csv', '--out', 'out', '--instances'], folder);
  expect(readFileSync(join(folder, 'out/instances.csv'), 'utf8')).toMatch(/^0,0,completed,/m);
  expect(await cloudtick(['run', 'jobs.csv', '--out', 'out'], folder)).toMatchObject({ status: 2 });
});

test('a name from a file stays text in the report', async () => {
  const name = '</script><img src=x onerror=alert(1)>';
  const folder = scratch({
    'load.csv': seriesTable([1, 2]),
    's.json': { services: [{ name, demand: { series: 'load.csv' } }] },
  });
  await cloudtickJson(['run', 's.json', '--out', 'out'], folder);
  expect(readFileSync(join(folder, 'out/report.html'), 'utf8')).not.toContain('<img');
});

const jobs = 'jobs: { trace: jobs.csv }\n';
test.each([
  ['a misspelt key', `${jobs}datacentres: []`, /s\.yaml:2: datacentres: unknown key\n.*"datacenters"/],
  ['a misspelt policy', `${jobs}scheduler:\n  policy: fifi`, /s\.yaml:3: scheduler\.policy: .*\n.*"fifo"/],
  [
    'a misspelt parameter',
    'services:\n- demand: { series: load.csv }\n  scaler: { policy: predictive, rsk: 1 }',
    /s\.yaml:3.*\n.*"risk"/,
  ],
  ['a duration with no unit', `${jobs}tick: 30`, /s\.yaml:2: tick: "30" is not a duration/],
  ['broken YAML', 'jobs: [', /s\.yaml:1: not valid YAML/],
  ['no work', 'seed: 1', /no work to simulate/],
  ['a missing file', 'jobs: { trace: gone.csv }', /gone\.csv: no such file/],
  ['a bad row late in a trace', 'jobs: { trace: late.csv }', /late\.csv:9002: /],
  ['a cycle', 'jobs: { trace: cycle.csv }', /cycle\.csv:[23]: .*depends on itself/],
])('%s gets a clear error and leaves nothing behind', async (_, scenario, message) => {
  const folder = scratch({
    's.yaml': scenario,
    'jobs.csv': jobTable(['0,10,1']),
    'load.csv': seriesTable([1, 2]),
    'late.csv': jobTable([...Array(9000).fill('0,1,1'), '1,soon,1']),
    'cycle.csv': jobTable(['0,1,1,1', '0,1,1,0'], 'submit_s,runtime_s,cores,parents'),
  });
  const { status, stdout, stderr } = await cloudtick(['run', 's.yaml', '--json'], folder);
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(existsSync(join(folder, 'runs'))).toBe(false);
});

test('a series in place of a scenario needs its unit and start-up time', async () => {
  const folder = scratch({ 'load.csv': seriesTable([1, 2]) });
  expect(await cloudtick(['run', 'load.csv'], folder)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--unit and --startup'),
  });
  await cloudtickJson(['run', 'load.csv', '--unit', 'rps', '--startup', '1m', '--set', 'tick=10s'], folder);
  expect(readdirSync(join(folder, 'runs'))).toHaveLength(1);
});

test("a forecast's outputs do not replace the trace that its scenario names", async () => {
  const folder = scratch({ 's.yaml': jobs, 'jobs.csv': jobTable(['0,10,1']) });
  const result = await cloudtick(['forecast', 's.yaml', '--predictions', 'jobs.csv'], folder);
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('would replace') });
});
