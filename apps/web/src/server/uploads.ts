import { createHash, randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { UPLOADS, type Workspace } from '../workspace.ts';
import { Refusal } from './guard.ts';

export function tooLarge(maxBytes: number): Refusal {
  const mend = 'Copy the file into the workspace, or raise --max-upload.';
  return new Refusal(413, `The file is past the limit of ${maxBytes / 1e6} MB for an upload. ${mend}`);
}

/** Saves a file under uploads/ and returns its path. One that differs from an earlier file never replaces it. */
export async function saveUpload(
  workspace: Workspace,
  name: string,
  body: Readable,
  maxBytes: number,
): Promise<string> {
  const folder = workspace.resolve(UPLOADS);
  await mkdir(folder, { recursive: true });
  const partial = join(folder, `.partial-${randomUUID()}`);
  const hash = createHash('sha256');
  async function* counted() {
    let bytes = 0;
    // The request stays open after a refusal, so that the browser hears of it.
    for await (const chunk of body.iterator({ destroyOnReturn: false })) {
      bytes += chunk.length;
      if (bytes > maxBytes) throw tooLarge(maxBytes);
      hash.update(chunk);
      yield chunk;
    }
  }
  try {
    await pipeline(counted, createWriteStream(partial));
    const sha256 = hash.digest('hex');
    const plain =
      name
        .replace(/[^\p{L}\p{N}._-]+/gu, '-')
        .slice(-60)
        .replace(/^[.-]+/, '') || 'upload';
    for (let copy = 1; ; copy++) {
      const path = join(UPLOADS, copy === 1 ? plain : plain.replace(/\.|$/, `-${copy}$&`));
      const file = workspace.resolve(path);
      if (!existsSync(file)) return await rename(partial, file).then(() => path);
      const earlier = createHash('sha256');
      await pipeline(createReadStream(file), earlier);
      if (earlier.digest('hex') === sha256) return path;
    }
  } finally {
    await rm(partial, { force: true });
  }
}
