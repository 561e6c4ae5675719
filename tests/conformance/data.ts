import { join, resolve } from 'node:path';

/** A file of public data. These tests fail, and do not skip, without the folder. */
export function dataFile(path) {
  const folder = process.env.CLOUDTICK_DATA;
  if (!folder) throw new Error('Set CLOUDTICK_DATA to the folder of public traces.');
  return join(resolve(folder), path);
}
