import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { referencePages } from '../../scripts/reference.js';
import { ROOT } from '../support/cli.ts';
import { manual } from '../support/manual.ts';

test('the derived pages are current; if not, `npm run reference` rewrites them', async () => {
  for (const [file, text] of Object.entries(await referencePages()))
    expect(readFileSync(join(ROOT, file), 'utf8')).toBe(text);
});

test('every link between pages leads to a file', () => {
  const targets = manual().flatMap(({ file, text }) =>
    Array.from(text.matchAll(/\]\((?!https?:|#)([^)#]+)/g), ([, target]) => join(ROOT, dirname(file), target)),
  );
  expect(targets.length).toBeGreaterThan(10);
  expect(targets.filter((target) => !existsSync(target))).toEqual([]);
});
