// Bundles the workspaces into one flat dist/, so that any module finds a worker or an asset beside itself.
import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';

/** Loaded by every run. Bundled, they start several times faster than from their hundreds of files. */
const INLINED = ['@bufbuild/protobuf', 'commander', 'yaml', 'zod'];
const FONT = 'node_modules/@fontsource-variable/inter';

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const workers = ['packages/workload/src', 'engine/src', 'apps/web/src']
  .flatMap((folder) => readdirSync(folder, { recursive: true }).map((path) => join(folder, path)))
  .filter((path) => path.endsWith('.worker.ts'));
const entries = (...paths) => paths.map((path) => ({ in: path, out: basename(path).replace(/\.\w+$/, '') }));
const shared = { bundle: true, outdir: 'dist', logLevel: 'warning' };
const forNode = {
  ...shared,
  platform: 'node',
  target: 'node20.19',
  // Less to parse at each start. It also writes constants in place, which bundling makes variables that V8 cannot fold.
  minify: true,
  lineLimit: 200,
  external: Object.keys(dependencies).filter((name) => !INLINED.includes(name)),
};

/** The command line as one function with its bytecode, as apps/cli/src/cloudtick.ts starts it. */
async function buildProgram() {
  const { outputFiles } = await build({
    ...forNode,
    entryPoints: ['apps/cli/src/program.ts'],
    format: 'cjs',
    define: { 'import.meta.url': 'moduleUrl' },
    write: false,
  });
  // A script that is restored from bytecode cannot import, so it is handed a function that can.
  const body = outputFiles[0].text.replace(/\bimport\(/g, 'importModule(');
  const text = `(function (require, importModule, moduleUrl) {${body}})`;
  setFlagsFromString('--no-lazy');
  const script = new Script(text);
  // V8 takes bytecode back only under the flags that it was saved with.
  setFlagsFromString('--lazy');
  writeFileSync('dist/program.js', text);
  writeFileSync('dist/program.bytecode', script.createCachedData());
}

rmSync('dist', { recursive: true, force: true });
await Promise.all([
  build({ ...forNode, entryPoints: entries('apps/cli/src/cloudtick.ts'), format: 'esm' }).then(buildProgram),
  build({
    ...forNode,
    entryPoints: entries('engine/src/library.ts', ...workers),
    format: 'esm',
    splitting: true,
    // The inlined CommonJS packages require Node's own modules.
    banner: {
      js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
    },
  }),
  build({
    ...shared,
    entryPoints: [
      ...entries('packages/results/src/report/report-page.ts', 'packages/results/src/report/report.css'),
      ...entries('apps/web/src/page/ui.tsx', 'apps/web/src/page/ui.css'),
      { in: 'apps/web/src/page/icon.svg', out: 'ui-icon' },
      { in: `${FONT}/files/inter-latin-wght-normal.woff2`, out: 'ui-font' },
    ],
    loader: { '.svg': 'copy', '.woff2': 'copy' },
    external: ['/ui-font.woff2'],
    minify: true,
    legalComments: 'eof',
  }),
]);
copyFileSync(`${FONT}/LICENSE`, 'dist/ui-font-licence.txt');
