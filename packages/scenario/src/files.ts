import { parse } from 'node:path';
import { InputError } from '@cloudtick/kernel';

const CAUSES: Record<string, [problem: string, mend?: string]> = {
  ENOENT: ['no such file', 'Check the path. Paths in a scenario are relative to the scenario file.'],
  ENOTDIR: ['part of this path is a file, not a folder'],
  EISDIR: ['is a folder, not a file'],
  EACCES: ['permission denied'],
  EROFS: ['is on a read-only file system'],
};

/** For `catch`: turns the failure to open a path that the user gave into an InputError. */
export function asInputError(path: string): (cause: unknown) => never {
  return (cause) => {
    const known = CAUSES[(cause as NodeJS.ErrnoException).code ?? ''];
    throw known ? new InputError(path, ...known) : cause;
  };
}

/** What to call the work in a file: `traffic` for `data/traffic.csv.gz`. */
export function stemOf(path: string): string {
  return parse(path.replace(/\.gz$/i, '')).name;
}
