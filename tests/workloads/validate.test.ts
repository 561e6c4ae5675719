import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { generateFile, validateFile } from '@cloudtick/engine/workloads';
import { expect, test } from 'vitest';
import { kolmogorovSmirnov, rankCorrelation } from '../../engine/src/workloads/statistics.ts';
import { cloudtick } from '../support/cli.ts';
import { scratch } from '../support/scratch.ts';
import { sourceOf } from '../support/simulate.ts';

let exported;

/** A small export as rows of cells by heading, after `plant` has changed them. */
async function planted(plant) {
  const out = join(scratch(), 'clean.csv');
  exported ??= await generateFile(sourceOf({ jobs: { generate: { jobs: 150, window: '1d' } } }), { out }).then(() =>
    readFileSync(out, 'utf8'),
  );
  const [head, ...lines] = exported
    .trimEnd()
    .split('\n')
    .map((line) => line.split(/,(?=(?:[^"]*"[^"]*")*[^"]*$)/));
  const rows = lines.map((cells) => Object.fromEntries(head.map((name, at) => [name, cells[at]])));
  const ran = rows.filter((row) => row['Instance Status'] === 'completed');
  plant(ran, rows);
  const text = [Object.keys(rows[0]), ...rows.map(Object.values)].join('\n');
  return join(scratch({ 'planted.csv': `${text}\n` }), 'planted.csv');
}

const dependant = (ran) => ran.find((row) => /^job_\d+$/.test(row.Dependencies));
const lastOf = (ran, key, id) => ran.findLast((row) => row[key] === id);
const LATE = '2024-03-01 00:00:00';

test.each([
  ['nothing', () => {}, undefined],
  ['a VM over its cores', (ran) => Object.assign(ran[9], { 'CPU Required': 129 }), /No VM is ever over/],
  ['a VM over its GPUs', (ran) => Object.assign(ran[9], { 'GPU Required': 8.001 }), /No VM is ever over/],
  ['all in one VM', (ran) => ran.map((row) => Object.assign(row, { 'VM ID': 'vm_1' })), /No VM is ever over/],
  ['a host over its memory', (ran) => Object.assign(ran[9], { 'Host RAM': 1 }), /No host is ever over/],
  ['too many VMs on a host', (ran) => ran.map((row) => Object.assign(row, { 'VM CPU': 200 })), /VMs at work/],
  ['use beyond the request', (ran) => Object.assign(ran[9], { 'Disk Usage (GB)': 9999 }), /uses more/],
  [
    'an end before its start',
    (ran) => Object.assign(ran.at(-1), { 'Instance End Time': '2024-01-01 00:00:00' }),
    /in that order/,
  ],
  ['a start before submission', (ran) => Object.assign(ran[9], { 'Submit Time': LATE }), /in that order/],
  [
    'a parent that ends late',
    (ran) => Object.assign(lastOf(ran, 'Job ID', dependant(ran).Dependencies), { 'Instance End Time': LATE }),
    /No job starts/,
  ],
  [
    'a parent that failed',
    (ran) => Object.assign(lastOf(ran, 'Job ID', dependant(ran).Dependencies), { 'Instance Status': 'failed' }),
    /No job starts/,
  ],
  ['an unknown parent', (ran) => Object.assign(ran[9], { Dependencies: 'job_999' }), /No job starts/],
  [
    'a task ahead of its stage',
    (ran) => {
      const parent = ran.find((row) => /^\w+$/.test(row['Task Dependencies']))['Task Dependencies'];
      lastOf(ran, 'Task ID', parent)['Instance End Time'] = LATE;
    },
    /No task starts/,
  ],
  [
    'a cycle',
    (ran) =>
      Object.assign(lastOf(ran, 'Job ID', dependant(ran).Dependencies), { Dependencies: dependant(ran)['Job ID'] }),
    /depends on itself/,
  ],
])('validate finds %s', async (_name, plant, rule) => {
  const { summary } = await validateFile(await planted(plant));
  const broken = summary.checks.filter(({ faults }) => faults > 0);
  expect(summary.valid).toBe(!rule);
  if (rule) expect(broken.find((check) => rule.test(check.rule)).examples[0].place).toMatch(/planted\.csv:\d+$/);
});

test("a file in the authors' form, with no VMs, is checked against a given pool", async () => {
  const file = await planted((_, rows) => {
    for (const row of rows) {
      for (const name of Object.keys(row).slice(19)) delete row[name];
      row['Instance Status'] = row['Instance Status'].replace('completed', 'terminated');
      row['Instance Start Time'] ||= 'Not Started';
      row['Instance End Time'] ||= 'Not Finished';
    }
  });
  expect((await validateFile(file)).summary.valid).toBe(true);
  const { status, stdout } = await cloudtick(['validate', file, '--pool', 'cpu=512']);
  expect(status).toBe(1);
  expect(stdout).toMatch(/pool is never over capacity +FAILED/);
});

test('the K-S statistic counts ties once, and its p follows the Kolmogorov distribution', () => {
  const of = (...values) => Float64Array.from(values);
  expect(kolmogorovSmirnov(of(1, 1, 2, 2), of(2, 1))).toEqual({ d: 0, p: 1 });
  expect(kolmogorovSmirnov(of(1, 2, 2, 3), of(2, 2, 2, 2)).d).toBe(0.25);
  // With 5,000 in each, a D of 0.0272 is at the tabulated 5% point, 1.358.
  const ramp = (from) => new Float64Array(5000).map((_, at) => from + at);
  expect(kolmogorovSmirnov(ramp(0), ramp(136)).p).toBeCloseTo(0.05, 2);
  expect(rankCorrelation(of(1, 2, 3, 4), of(1, 3, 2, 400))).toBeCloseTo(0.8, 12);
});
