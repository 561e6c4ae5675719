import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm, rmdir, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { InputError } from '@cloudtick/kernel';
import { Checkpoint } from '@cloudtick/protocol';
import { asInputError } from '@cloudtick/scenario';
import { PRODUCT_VERSION } from '../version.ts';

export const CHECKPOINT_FILE = 'checkpoint.bin';

/** The checkpoint in an unfinished run's folder. */
export class CheckpointFile {
  private readonly path: string;
  /** The outermost folder that had to be made for it. */
  private made: string | undefined;

  constructor(readonly folder: string) {
    this.path = resolve(folder, CHECKPOINT_FILE);
  }

  get exists(): boolean {
    return existsSync(this.path);
  }

  async read(): Promise<Checkpoint | undefined> {
    if (!this.exists) return undefined;
    const bytes = await readFile(this.path).catch(asInputError(this.path));
    try {
      const checkpoint = Checkpoint.decode(bytes);
      if (checkpoint.version) return checkpoint;
    } catch {}
    throw new InputError(join(this.folder, CHECKPOINT_FILE), 'is damaged', 'Delete it to start the run again.');
  }

  /** A crash on the way leaves the earlier checkpoint whole. */
  async write(checkpoint: Omit<Checkpoint, 'version'>): Promise<void> {
    const made = await mkdir(dirname(this.path), { recursive: true });
    this.made ??= made;
    const bytes = Checkpoint.encode({ ...checkpoint, version: PRODUCT_VERSION }).finish();
    await writeFile(`${this.path}.partial`, bytes, { flush: true });
    await rename(`${this.path}.partial`, this.path);
  }

  /** Also removes the folders that were made for it, if they are empty. */
  async remove(): Promise<void> {
    if (!this.exists) return;
    await Promise.all([rm(this.path), rm(`${this.path}.partial`, { force: true })]);
    for (let folder = dirname(this.path); this.made && folder.startsWith(this.made); folder = dirname(folder)) {
      await rmdir(folder).catch(() => {});
    }
  }
}
