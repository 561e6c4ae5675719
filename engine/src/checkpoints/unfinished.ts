import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { freshFolder } from '@cloudtick/results';

/** The length of the time and the random part that end a default folder's name. */
const STAMP_LENGTH = '20250101-000000-abcd'.length;

/** The default folders for work of this name that still hold `marker`, the most recently written first. */
export async function unfinishedFolders(name: string, marker: string): Promise<string[]> {
  const sample = freshFolder(name);
  const stem = (folder: string) => basename(folder).slice(0, -STAMP_LENGTH);
  const siblings = (await readdir(dirname(sample)).catch(() => [])).filter((entry) => stem(entry) === stem(sample));
  const found = await Promise.all(
    siblings.map(async (entry) => {
      const folder = join(dirname(sample), entry);
      return stat(join(folder, marker)).then(
        ({ mtimeMs }) => [{ folder, mtimeMs }],
        () => [],
      );
    }),
  );
  return found
    .flat()
    .sort((a, b) => b.mtimeMs - a.mtimeMs)
    .map(({ folder }) => folder);
}
