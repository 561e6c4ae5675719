import { expect, test } from 'vitest';
import { csvOf } from './saving.ts';

test('a name that looks like a formula stays text in a spreadsheet, and a figure stays a figure', () => {
  expect(csvOf([['=1+1', '@a', '-1+2', 'say "hi", twice', '-1.5%', -2, null]])).toBe(
    `"'=1+1","'@a","'-1+2","say ""hi"", twice","-1.5%",-2,\r\n`,
  );
});
