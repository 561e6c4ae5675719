import { existsSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';

/** What a scenario that came over the network may touch. */
export interface Confinement {
  folders: string[];
  /** Each is `name` for any port, or `name:port`. */
  hosts: string[];
}

/** Whether `path` lies in one of the folders, once symbolic links are followed. */
export function allowsPath({ folders }: Confinement, path: string): boolean {
  let existing = resolve(path);
  while (!existsSync(existing)) existing = dirname(existing);
  const real = realpathSync(existing);
  return folders.some((folder) => {
    const steps = relative(realpathSync(folder), real);
    return steps.split(sep)[0] !== '..' && !isAbsolute(steps);
  });
}

export function allowsUrl({ hosts }: Confinement, { hostname, port, protocol }: URL): boolean {
  const address = `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;
  return hosts.some((host) => [hostname, address].includes(host.toLowerCase()));
}
