// Imports point one way: apps > engine > services > packages > kernel, and no service imports another.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';

const LAYERS = ['packages/kernel', 'packages', 'services', 'engine', 'apps'];
/** Outside packages that only one workspace may import. */
const OWNERS = {
  nats: 'packages/transport',
  'onnxruntime-node': 'services/predictor',
  '@duckdb/node-bindings': 'packages/workload',
};

const folders = [
  'engine',
  ...['packages', 'services', 'apps'].flatMap((layer) => readdirSync(layer).map((name) => `${layer}/${name}`)),
];
const folderOf = new Map(
  folders.map((folder) => [JSON.parse(readFileSync(`${folder}/package.json`, 'utf8')).name, folder]),
);
const layerOf = (folder) => LAYERS.findIndex((layer) => folder.startsWith(layer));

function fault(folder, file, specifier) {
  if (specifier.startsWith('.')) {
    const target = join(dirname(file), specifier);
    return target !== 'package.json' && relative(folder, target).startsWith('..') && 'leaves its workspace';
  }
  const name = /^(@[^/]+\/)?[^/]+/.exec(specifier)[0];
  if (OWNERS[name] && OWNERS[name] !== folder) return `belongs in ${OWNERS[name]}`;
  const target = folderOf.get(name);
  if (!target || target === folder) return false;
  if (layerOf(target) > layerOf(folder)) return 'points up the layers';
  return target.startsWith('services') && folder.startsWith('services') && 'is another service';
}

let checked = 0;
for (const folder of folders.filter((each) => existsSync(`${each}/src`))) {
  const sources = readdirSync(`${folder}/src`, { recursive: true }).filter((path) => /(?<!\.test)\.tsx?$/.test(path));
  for (const file of sources.map((path) => join(folder, 'src', path))) {
    for (const [, specifier] of readFileSync(file, 'utf8').matchAll(
      /(?:\bfrom |^import |\bimport\()['"]([\w@./:-]+)['"]/gm,
    )) {
      const problem = fault(folder, file, specifier);
      checked++;
      if (!problem) continue;
      console.error(`${file}: "${specifier}" ${problem}`);
      process.exitCode = 1;
    }
  }
}
console.log(`Checked the direction of ${checked} imports.`);
