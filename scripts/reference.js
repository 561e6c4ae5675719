// `npm run reference` rewrites the two pages that are derived from the schemas and the command line.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { loadCatalog, scenarioJsonSchema } from '../dist/library.js';

const BIN = fileURLToPath(new URL('../dist/cloudtick.js', import.meta.url));
const NOTICE = '<!-- Written by `npm run reference`. Edit the source, not this page. -->';
const UNITS = { duration: 'duration', cores: 'quantity', bytes: 'size' };

const variantsOf = (schema) => schema.anyOf ?? schema.oneOf ?? [schema];
const cell = (text = '') => String(text).replaceAll('|', '\\|').replaceAll('<', '&lt;').replaceAll('\n', ' ');
const code = (value) => `\`${typeof value === 'string' ? value : JSON.stringify(value)}\``;

function typeOf(schema) {
  if (schema.unit) return UNITS[schema.unit] ?? schema.unit;
  if (variantsOf(schema).length > 1) return [...new Set(variantsOf(schema).map(typeOf))].join(' or ');
  if (schema.enum) return schema.enum.map(code).join(', ');
  if ('const' in schema) return code(schema.const);
  if (schema.type === 'array')
    return schema.items?.type && schema.items.type !== 'object' ? `list of ${typeOf(schema.items)}` : 'list';
  return (
    { object: 'keys', string: 'text', integer: 'whole number', boolean: 'true or false' }[schema.type] ??
    schema.type ??
    'any'
  );
}

/** One row for each key at or below `schema`. A key that several variants share is listed once. */
function rowsOf(schema, prefix = '', rows = new Map()) {
  for (const variant of variantsOf(schema)) {
    if (variant.items && !Array.isArray(variant.items)) rowsOf(variant.items, `${prefix.slice(0, -1)}[].`, rows);
    if (typeof variant.additionalProperties === 'object') rowsOf(variant.additionalProperties, `${prefix}NAME.`, rows);
    for (const [key, child] of Object.entries(variant.properties ?? {})) {
      const hasDefault = child.default !== undefined && !/^(\{\}|\[\])$/.test(JSON.stringify(child.default));
      const fallback = hasDefault ? code(child.default) : variant.required?.includes(key) ? 'required' : '';
      const earlier = rows.get(prefix + key);
      const type = earlier && 'const' in child ? `${earlier[1]}, ${typeOf(child)}` : typeOf(child);
      rows.set(prefix + key, [code(prefix + key), type, fallback, child.description ?? earlier?.[3]]);
      rowsOf(child, `${prefix}${key}.`, rows);
    }
  }
  return rows;
}

function table(rows) {
  if (rows.length === 0) return [];
  return [
    [
      '| Key | Value | Default | Meaning |',
      '|---|---|---|---|',
      ...rows.map((row) => `| ${row.map((text) => cell(text)).join(' | ')} |`),
    ].join('\n'),
  ];
}

function policies(title, block) {
  return [
    `## ${title}`,
    ...block.allOf.flatMap(({ then }) => [
      `### ${code(then.title)}`,
      then.description,
      ...table([...rowsOf(then).values()]),
    ]),
  ];
}

async function scenarioPage() {
  const schema = scenarioJsonSchema();
  const { scheduler, services, predictor } = schema.properties;
  const rows = [...rowsOf(schema)];
  const groups = ['datacenters', 'jobs', 'scheduler', 'services', 'predictor'];
  const rowsUnder = (group) =>
    rows.filter(([key]) => groups.find((name) => key.startsWith(name)) === group).map(([, row]) => row);
  return [
    NOTICE,
    '# Scenario and policy reference',
    "A duration is written `500ms`, `30s`, `5m`, `1h30m` or `7d`. A quantity (`2`, `500m`) and a size (`512Mi`, `4Gi`) are written as in Kubernetes. A policy's parameters stand beside its name: `scaler: { policy: predictive, risk: 0.02 }`.",
    ...[undefined, ...groups].flatMap((group) => [`## ${group ? code(group) : 'The run'}`, ...table(rowsUnder(group))]),
    ...policies('Scalers', services.items.properties.scaler),
    ...policies('Schedulers', scheduler),
    '## Placements',
    (await loadCatalog([])).placements.map(({ name, description }) => `- ${code(name)}: ${description}`).join('\n'),
    ...policies('Forecasting models', predictor),
  ];
}

function commandsPage() {
  const help = (...args) => execFileSync(process.execPath, [BIN, ...args, '--help'], { encoding: 'utf8' });
  const names = help()
    .split('Commands:')[1]
    .match(/(?<=^ {2})(?!help)\w+/gm);
  return [
    NOTICE,
    '# Commands',
    'With `--json`, stdout holds one JSON document and nothing else. Progress and logs go to stderr. The exit status is 0 when done, 1 after a failure while running, and 2 for bad input or usage.',
    ...names.flatMap((name) => [`## ${code(name)}`, `\`\`\`text\n${help(name)}\`\`\``]),
  ];
}

export async function referencePages() {
  const text = (blocks) => `${blocks.join('\n\n')}\n`;
  return { 'docs/reference.md': text(await scenarioPage()), 'docs/commands.md': text(commandsPage()) };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const [file, text] of Object.entries(await referencePages())) writeFileSync(file, text);
}
