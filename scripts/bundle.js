// Bundles the workspaces into one flat dist/, so that any module finds a worker or an asset beside itself.
import { copyFileSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';

/** Loaded by every run. Bundled, they start several times faster than from their hundreds of files. */
const INLINED = ['@bufbuild/protobuf', '@duckdb/node-api', 'commander', 'yaml', 'zod'];
const FONT = 'node_modules/@fontsource-variable/inter';

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const workers = ['engine/src', 'apps/web/src']
  .flatMap((folder) => readdirSync(folder, { recursive: true }).map((path) => join(folder, path)))
  .filter((path) => path.endsWith('.worker.ts'));
const entries = (...paths) => paths.map((path) => ({ in: path, out: basename(path).replace(/\.\w+$/, '') }));
const shared = { bundle: true, outdir: 'dist', logLevel: 'warning' };

rmSync('dist', { recursive: true, force: true });
await Promise.all([
  build({
    ...shared,
    entryPoints: entries('apps/cli/src/cloudtick.ts', 'engine/src/library.ts', ...workers),
    platform: 'node',
    target: 'node20.19',
    format: 'esm',
    splitting: true,
    // Less to parse at each start. It also writes constants in place, which bundling makes variables that V8 cannot fold.
    minify: true,
    lineLimit: 200,
    external: Object.keys(dependencies).filter((name) => !INLINED.includes(name)),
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
