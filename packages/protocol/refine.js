// Teaches the generated code two rules of proto/ that ts-proto has no option for: a message field
// is present unless marked optional, and only the first `count` rows of a column are sent.
import { execSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';

const folder = new URL('src/generated/cloudtick/v1/', import.meta.url);
for (const name of readdirSync(folder)) {
  const file = new URL(name, folder);
  const code = readFileSync(file, 'utf8')
    .replace(/^( {2}\w+):\s+\|? ?(\w+)\s+\| undefined;/gm, '$1: $2;')
    .replace(/^(function createBase\w+\(\)): \w+/gm, '$1: any')
    .replace('interface MessageFns<T> {', 'type MessageFns<T> = {')
    .replace(/Column\.encode\(/g, 'Column.encode(message.count, ')
    .replace(/\/columns"/, '/columns.ts"');
  writeFileSync(file, code);
}

// Plug-ins in other languages are handed the descriptors, so that they need no code generator.
const descriptors = execSync('buf build ../../proto --as-file-descriptor-set --exclude-source-info -o -');
writeFileSync(
  new URL('descriptors.ts', folder),
  `/** proto/ as a FileDescriptorSet, in base64. */\nexport const DESCRIPTORS: string = '${descriptors.toString('base64')}';\n`,
);
