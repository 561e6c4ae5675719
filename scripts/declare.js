// Writes what editors need into dist/: the library's type declarations, and the scenario's JSON Schema.
import { execSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scenarioJsonSchema } from '../dist/library.js';

const EMITTED = '.cache/declarations';

rmSync(EMITTED, { recursive: true, force: true });
execSync(
  `tsc --noEmit false --noCheck --declaration --emitDeclarationOnly --stripInternal --rootDir . --outDir ${EMITTED}`,
  { stdio: 'inherit' },
);

// The workspaces are not published, so their names become paths, and only what the library reaches is kept.
const reached = new Set(['engine/src/library.ts']);
for (const source of reached) {
  const name = source.replace(/\.ts$/, '.d.ts');
  const text = readFileSync(join(EMITTED, name), 'utf8').replace(
    /(?<=(?:from |import\()['"])(?:@cloudtick\/|\.)[^'"]+/g,
    (specifier) => {
      const target = specifier.startsWith('.')
        ? join(dirname(source), specifier)
        : relative('.', fileURLToPath(import.meta.resolve(specifier)));
      reached.add(target);
      return `./${relative(dirname(source), target).replaceAll('\\', '/').replace(/\.ts$/, '.js')}`;
    },
  );
  mkdirSync(dirname(join('dist/types', name)), { recursive: true });
  writeFileSync(join('dist/types', name), text);
}

writeFileSync(
  'dist/scenario.schema.json',
  JSON.stringify({ title: 'Cloudtick scenario', ...scenarioJsonSchema() }, null, 2),
);
