import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scratch } from '../../../../tests/support/scratch.ts';
import { writeTable } from './write-table.ts';

async function linesOf(rows, columns) {
  const file = join(scratch(), 'table.csv');
  await writeTable(file, 'csv', rows, columns);
  return readFileSync(file, 'utf8').split('\n').slice(1, -1);
}

test('numbers and dates are spelt as JavaScript spells them, across many pieces of the file', async () => {
  const options = { seed: 1, numRuns: 40_000 };
  const thousandths = fc.integer({ min: -1e9, max: 2 ** 31 - 1 }).map((whole) => whole / 1000);
  const numbers = Float64Array.from(fc.sample(fc.oneof(fc.double(), thousandths, fc.maxSafeInteger()), options));
  const times = fc.sample(fc.integer({ min: -1e12, max: 5e12 }), options);
  const spelt = (number, row) =>
    `${Number.isNaN(number) ? '' : number},${new Date(times[row])
      .toISOString()
      .replace('T', ' ')
      .replace(/\.?0*Z/, '')}`;
  const lines = await linesOf(numbers.length, { numbers, times: { unixMs: (row) => times[row] } });
  expect(lines).toEqual(Array.from(numbers, spelt));
});

test('text is quoted where it must be, and never starts a formula', async () => {
  const labels = ['a,"b"', '=1+1', 'é', ''];
  const code = (row) => [0, 0, 1, 2, 3, -1][row];
  const suffix = { text: '_', number: (row) => row };
  expect(await linesOf(6, { first: { labels, code, per: code }, second: { labels, code, suffix } })).toEqual([
    '"a,""b""","a,""b""_0"',
    '"a,""b""","a,""b""_1"',
    "'=1+1,'=1+1_2",
    'é,é_3',
    ',_4',
    ',',
  ]);
});
