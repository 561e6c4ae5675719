import { expect, test } from 'vitest';
import * as z from 'zod';
import { duration, mebibytes, millis } from './units.ts';

test.each([
  [duration, '1h30m', 5_400_000],
  [duration, '1.5s', 1500],
  [duration, '500ms', 500],
  [duration, 0, 0],
  [millis, '250m', 250],
  [millis, 1.1, 1100],
  [mebibytes, '1.5Gi', 1536],
  [mebibytes, '1G', 954],
])('reads and writes back case %#', (schema, written, amount) => {
  expect(schema.parse(written)).toBe(amount);
  expect(schema.parse(z.encode(schema, amount))).toBe(amount);
});

test.each([
  [duration, 30],
  [duration, '-5s'],
  [duration, '5 minutes'],
  [millis, 'two'],
  [mebibytes, 256],
  [mebibytes, '512m'],
  [mebibytes, '4GB'],
])('refuses case %#', (schema, written) => {
  expect(schema.safeParse(written).success).toBe(false);
});
