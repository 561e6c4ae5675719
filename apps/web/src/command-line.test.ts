import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { commandLine } from './command-line.ts';

test("a shell reads users' text in the command as it was typed", () => {
  const reading = { column: "it's $HOME; `x`", labels: { pod: 'a b*' }, sum: true, dateOrder: 'dmy' };
  const line = commandLine({ kind: 'forecast', file: { path: '-a b.csv', reading }, model: 'lstm', horizon: 6 }, '');
  const words = execFileSync('sh', ['-c', `printf '%s\\n' ${line}`], { encoding: 'utf8' })
    .trim()
    .split('\n');
  expect(words).toEqual([
    ...['cloudtick', 'forecast', './-a b.csv', '--model', 'lstm', '--horizon', '6'],
    ...['--column', reading.column, '--label', 'pod=a b*', '--sum', '--date-order', 'dmy'],
  ]);
});
