import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scratch } from '../../../../tests/support/scratch.ts';
import { writeRows } from './write-table.ts';

async function linesOf(rows, writeRow) {
  const file = join(scratch(), 'table.csv');
  await writeRows(file, 'csv', rows, { first: 'text', second: 'text' }, writeRow);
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
  const lines = await linesOf(numbers.length, (cells, row) => {
    cells.number(numbers[row]);
    cells.time(times[row]);
  });
  expect(lines).toEqual(Array.from(numbers, spelt));
});

test('text is quoted where it must be, and never starts a formula', async () => {
  const labels = ['a,"b"', 'a,"b"', '=1+1', 'é', 'é,', '-"', ''];
  const lines = await linesOf(labels.length, (cells, row) => {
    cells.spell(labels[row]);
    cells.spellWhole(row);
    cells.text('');
    if (cells.repeatRun(0, labels.indexOf(labels[row]))) return;
    cells.text(labels[row]);
    cells.endRun(0);
  });
  expect(lines).toEqual([
    '"a,""b""0","a,""b"""',
    '"a,""b""1","a,""b"""',
    "'=1+12,'=1+1",
    'é3,é',
    '"é,4","é,"',
    `"'-""5","'-"""`,
    '6,',
  ]);
});

test('a cell may be longer than a piece of the file', async () => {
  const long = '"é'.repeat(1_000_000);
  const lines = await linesOf(3, (cells, row) => {
    cells.text(long);
    cells.thousandths(1230 * row);
  });
  expect(lines.map((line) => line.replace(`"${long.replaceAll('"', '""')}"`, ''))).toEqual([',0', ',1.23', ',2.46']);
});

test.each(['csv', 'csv.gz'])('a %s file that cannot be written is an error', async (ending) => {
  const file = join(scratch(), 'absent', `table.${ending}`);
  const written = writeRows(file, 'csv', 1e6, { row: 'whole' }, (cells, row) => cells.number(row));
  await expect(written).rejects.toThrow('ENOENT');
});
