import { existsSync } from 'node:fs';
import { access, constants, mkdir, mkdtemp, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { InputError } from '@cloudtick/kernel';
import { asInputError } from '@cloudtick/scenario';

/** Every results folder has this, and gets it last: a folder with it is whole. */
export const SUMMARY_FILE = 'summary.json';

/** A file's text, or a function that writes it to the given path. */
export type FileContent = string | Uint8Array | ((path: string) => Promise<void>);

/** A new folder's path under `parent`, named for the work and the time. */
export function freshFolder(name: string, parent = 'runs'): string {
  const stamp = new Date().toISOString().replace(/[-:]/g, '').replace('T', '-').slice(0, 15);
  const suffix = crypto.randomUUID().slice(0, 4);
  return join(parent, `${name.replace(/[^\w.-]+/g, '-').slice(0, 60)}-${stamp}-${suffix}`);
}

/** Refuses a folder that could not take these files. Call it before the work, so that none is wasted. */
export async function checkFolder(folder: string, names: readonly string[] = [SUMMARY_FILE]): Promise<void> {
  const taken = names.find((name) => existsSync(join(folder, name)));
  if (taken)
    throw new InputError(
      folder,
      `already holds ${taken}, and results never replace a file`,
      'Choose another folder with --out.',
    );
  let existing = resolve(folder);
  while (!existsSync(existing)) existing = dirname(existing);
  if (!(await stat(existing)).isDirectory()) throw new InputError(folder, `${existing} is a file, not a folder`);
  await access(existing, constants.W_OK).catch(asInputError(folder));
}

/** Writes all the files aside, and only then moves them into place. */
export async function writeFolder(folder: string, files: Record<string, FileContent>): Promise<void> {
  await mkdir(folder, { recursive: true }).catch(asInputError(folder));
  const staging = await mkdtemp(join(folder, '.partial-'));
  try {
    await Promise.all(
      Object.entries(files).map(([name, content]) =>
        typeof content === 'function' ? content(join(staging, name)) : writeFile(join(staging, name), content),
      ),
    );
    const names = Object.keys(files).sort((a, b) => Number(a === SUMMARY_FILE) - Number(b === SUMMARY_FILE));
    await checkFolder(folder, names);
    for (const name of names) await rename(join(staging, name), join(folder, name));
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}
