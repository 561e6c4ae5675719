import { expect, test } from 'vitest';
import { dataOf, withValue } from './yaml-text.ts';

test('an edit keeps comments and layout', () => {
  const text = '# Mine\ntick: 30s # why\nscheduler: { policy: fifo }\n';
  expect(withValue(text, ['tick'], '1m')).toBe(text.replace('30s', '1m'));
  expect(withValue(text, ['scheduler'], undefined)).toBe('# Mine\ntick: 30s # why\n');
});

test('an edit reaches into blocks that are empty or missing', () => {
  for (const text of ['', 'jobs:\n', 'jobs: {}']) {
    expect(dataOf(withValue(text, ['jobs', 'generate', 'jobs'], 5))).toEqual({ jobs: { generate: { jobs: 5 } } });
  }
});

test.each(['*shared', '{ <<: *shared }'])('an edit through %s changes that use alone', (use) => {
  const text = `a: &shared { inner: { x: 1, y: 2 } }\nb: ${use}\n`;
  const edited = dataOf(withValue(text, ['b', 'inner', 'x'], 9));
  expect(edited).toEqual({ a: { inner: { x: 1, y: 2 } }, b: { inner: { x: 9, y: 2 } } });
});
