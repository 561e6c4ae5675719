import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { generateFile, validateFile } from '@cloudtick/engine/workloads';
import { Random } from '@cloudtick/kernel';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.ts';
import { sourceOf } from '../support/simulate.ts';
import { dataFile } from './data.ts';

const CASES = [
  ['jobs/swf/KTH-SP2.swf', /^;/, ['runtime', 'cpu']],
  ['jobs/alibaba-gpu2023/openb_pod_list_default.csv', /^name,/, ['cpu', 'memory']],
];

test.each(CASES.flatMap((each) => [1, 2, 3].map((seed) => [each[0], seed, ...each.slice(1)])))(
  'jobs fitted to a random half of %s (split %i) are within D = 0.03 of the other half',
  async (path, seed, header, quantities) => {
    const random = new Random(seed, 'halves');
    const halves = { fit: '', held: '' };
    for (const line of readFileSync(dataFile(path), 'utf8').split(/(?<=\n)/)) {
      const sides = header.test(line) ? ['fit', 'held'] : [random.next() < 0.5 ? 'fit' : 'held'];
      for (const side of sides) halves[side] += line;
    }
    const folder = scratch(halves);
    const [fit, held, out] = ['fit', 'held', 'like.csv'].map((name) => join(folder, name));
    await generateFile(sourceOf({ seed, jobs: { generate: { like: fit } } }), { out });
    const { valid, against } = (await validateFile(out, { against: held })).summary;
    const fitted = (await validateFile(out, { against: fit })).summary.against;
    expect(valid).toBe(true);
    for (const quantity of quantities) {
      expect(against.tests.find((each) => each.quantity === quantity).d).toBeLessThanOrEqual(0.03);
    }
    expect(Math.abs(fitted.correlation - fitted.traceCorrelation)).toBeLessThan(0.04);
  },
);
