import { writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { inspectFile } from '@cloudtick/engine/inspect';
import { InputError } from '@cloudtick/kernel';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ACCESS_LOG, fileOf, JOBS, SERIES } from './samples.ts';

const RUNS = Number(process.env.FUZZ_RUNS ?? 20);
const SEED = Number(process.env.FUZZ_SEED ?? 1);
const SAMPLES = { ...JOBS, ...SERIES, 'access-log': ACCESS_LOG };
const SPLINTERS = [
  '',
  '\n',
  '\r',
  ',',
  ';',
  '|',
  '\t',
  '"',
  '-',
  '.',
  '#',
  '0',
  '99999999999',
  '1e308',
  'NaN',
  'null',
  '[]',
  '{}',
  '_1',
  '\ufeff',
  '__proto__',
];

const edit = fc.record({
  at: fc.nat(),
  remove: fc.nat(12),
  insert: fc.oneof(fc.constantFrom(...SPLINTERS), fc.string({ maxLength: 3 })),
});
const damage = fc.record({
  edits: fc.array(edit, { maxLength: 3 }),
  cut: fc.option(fc.nat(), { freq: 2 }),
  packed: fc.nat(9),
});

function damaged(text, { edits, cut, packed }) {
  const changed = edits.reduce((whole, { at, remove, insert }) => {
    const start = at % (whole.length + 1);
    return whole.slice(0, start) + insert + whole.slice(start + remove);
  }, text);
  const bytes = packed === 0 ? gzipSync(changed) : Buffer.from(changed);
  return cut === null ? bytes : bytes.subarray(0, cut % (bytes.length + 1));
}

test.each(Object.keys(SAMPLES))('damaged %s gives finite totals or a clear error', async (format) => {
  const file = fileOf('');
  const property = fc.asyncProperty(damage, fc.boolean(), async (harm, isNamed) => {
    writeFileSync(file, damaged(SAMPLES[format], harm));
    const outcome = await inspectFile(file, isNamed ? { format } : {}).catch((cause) => cause);
    if (outcome instanceof InputError) {
      expect(outcome.message).not.toMatch(/undefined|Binder|Parser Error|INTERNAL/);
      return;
    }
    if (outcome instanceof Error) throw outcome;
    const figures = Object.values(outcome.summary).filter((value) => typeof value === 'number');
    expect(figures.filter((figure) => !Number.isFinite(figure))).toEqual([]);
  });
  await fc.assert(property, { seed: SEED, numRuns: RUNS });
});
