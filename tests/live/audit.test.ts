import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { auditLog } from '../../engine/src/live/audit.ts';
import { scratch } from '../support/scratch.ts';

test('a full audit log is set aside whole, and only the last ten such files stay', () => {
  const folder = scratch();
  const write = auditLog(folder, 20);
  for (let note = 100; note < 125; note++) write({ note });
  const names = [...Array.from({ length: 10 }, (_, at) => `audit.${at + 3}.jsonl`), 'audit.jsonl'];
  expect(readdirSync(folder).sort()).toEqual(names.toSorted());
  const lines = names.flatMap((name) => readFileSync(join(folder, name), 'utf8').trim().split('\n'));
  expect(lines.map((line) => JSON.parse(line).note)).toEqual(Array.from({ length: 21 }, (_, at) => 104 + at));
});
