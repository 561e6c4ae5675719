import { register } from 'node:module';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { InputError } from '@cloudtick/kernel';
import { asInputError } from '@cloudtick/scenario';
import { builtIns, type Catalog } from '../catalog.ts';
import { sha256Of } from '../prepare/hash.ts';
import { EXPORTS, type PluginParts, partsOf } from './parts.ts';

/** The built-in policies and those of the plug-ins at `paths`, whose code this runs. */
export async function loadCatalog(paths: readonly string[] = []): Promise<Catalog> {
  let catalog = builtIns;
  for (const path of new Set(paths.map((given) => resolve(given)))) {
    const sha256 = await sha256Of(path).catch(asInputError(path));
    const parts = await importPlugin(path, sha256);
    catalog = { ...joined(catalog, parts, path), plugins: [...catalog.plugins, { path, sha256 }] };
  }
  return catalog;
}

let offered: Promise<void> | undefined;

/** Makes `import 'cloudtick'` mean this very copy, so a plug-in needs no node_modules and shares our classes. */
async function offerLibrary(): Promise<void> {
  const library = await import('../library.ts');
  Reflect.set(globalThis, Symbol.for('cloudtick'), library);
  const url = moduleOf(`export const { ${Object.keys(library)} } = globalThis[Symbol.for('cloudtick')];`);
  register(
    moduleOf(`export const resolve = (name, context, next) => next(name === 'cloudtick' ? "${url}" : name, context);`),
  );
}

function moduleOf(source: string): string {
  return `data:text/javascript,${encodeURIComponent(source)}`;
}

async function importPlugin(path: string, sha256: string): Promise<PluginParts> {
  if (path.endsWith('.py')) return (await import('../python/index.ts')).loadPythonPlugin(path);
  offered ??= offerLibrary();
  await offered;
  // Node caches modules by URL, and the hash that we record must be that of the code that runs.
  const exported = await import(`${pathToFileURL(path)}?${sha256}`).catch((cause) => {
    const [, line = ''] = new RegExp(`${sha256}(:\\d+)`).exec(cause?.stack) ?? [];
    const mend = cause instanceof SyntaxError && !line ? `To see where, run: node --check ${path}` : undefined;
    throw new InputError(path + line, `could not be loaded: ${cause?.message ?? cause}`, mend);
  });
  return partsOf(exported, path);
}

function joined(catalog: Catalog, parts: PluginParts, path: string): Catalog {
  const lists = Object.entries(EXPORTS).map(([kind, list]) => {
    const all = [...catalog[list], ...(parts[list] ?? [])];
    const twice = all.find(({ name }, at) => all.findIndex((other) => other.name === name) < at);
    if (twice) throw new InputError(path, `there is already a ${kind} named "${twice.name}"`, 'Give it another name.');
    return [list, all];
  });
  return { ...catalog, ...Object.fromEntries(lists) };
}
