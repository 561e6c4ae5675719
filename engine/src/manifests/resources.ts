import { createReadStream } from 'node:fs';
import { text } from 'node:stream/consumers';
import { InputError } from '@cloudtick/kernel';
import { asInputError, type KeyPath, LIMITS, ScenarioSource } from '@cloudtick/scenario';
import { type Document, isMap, isSeq, LineCounter, parseAllDocuments, type Tags, type YAMLMap } from 'yaml';
import type * as z from 'zod';

/** kubectl reads YAML 1.1, where 0400 is octal and a bare `no` is false. It leaves what looks like a time as text. */
const AS_KUBECTL = {
  version: '1.1',
  customTags: (tags: Tags) =>
    tags.filter((tag) => typeof tag === 'string' || (tag.format !== 'TIME' && !tag.tag.endsWith('timestamp'))),
} as const;

/** One Kubernetes object in a file. */
export interface Resource {
  kind: string;
  name: string;
  namespace: string;
  /** As it is written, with its comments. */
  node: YAMLMap;
  document: Document;
  /** The whole object, checked. A fault is reported with its line. */
  read<Schema extends z.ZodType>(schema: Schema): z.output<Schema>;
  error(path: KeyPath, problem: string, mend?: string): InputError;
}

/** The objects of every document in a file, and of every List among them. */
export async function readResources(file: string): Promise<Resource[]> {
  const content = await text(createReadStream(file, { end: LIMITS.scenarioBytes })).catch(asInputError(file));
  if (Buffer.byteLength(content) > LIMITS.scenarioBytes) {
    throw new InputError(file, `is past the limit of ${LIMITS.scenarioBytes / 1e6} MB for a manifest`);
  }
  if (/\{\{[^{}\n]{0,40}\.(Values|Release)\./.test(content)) {
    throw new InputError(file, 'is a Helm template', 'Render it first, with "helm template".');
  }
  const lineCounter = new LineCounter();
  return parseAllDocuments(content, { ...AS_KUBECTL, lineCounter, prettyErrors: false }).flatMap((document) => {
    const [fault] = document.errors;
    if (fault)
      throw new InputError(`${file}:${lineCounter.linePos(fault.pos[0]).line}`, `not valid YAML: ${fault.message}`);
    const { contents, range } = document;
    if (!isMap(contents)) return [];
    // Blank lines stand in for the documents before it, so that its lines keep their numbers.
    const source = () =>
      ScenarioSource.parse(
        '\n'.repeat(lineCounter.linePos(range[0]).line - 1) + content.slice(range[0], range[2]),
        file,
      );
    const items = String(contents.get('kind')).endsWith('List') ? contents.get('items') : undefined;
    if (!isSeq(items)) return [resourceAt(contents, [], document, source)];
    return items.items.flatMap((item, index) =>
      isMap(item) ? [resourceAt(item, ['items', index], document, source)] : [],
    );
  });
}

function resourceAt(
  node: YAMLMap,
  path: [] | ['items', number],
  document: Document,
  open: () => ScenarioSource,
): Resource {
  return {
    kind: String(node.get('kind') ?? 'document'),
    name: String(node.getIn(['metadata', 'name']) ?? ''),
    namespace: String(node.getIn(['metadata', 'namespace']) ?? ''),
    node,
    document,
    read(schema) {
      const source = open();
      const data = path.length === 0 ? source.data : (source.data as { items: unknown[] }).items[path[1]];
      dropNulls(data);
      return source.check(schema, data, path);
    },
    error: (within, problem, mend) => open().error([...path, ...within], problem, mend),
  };
}

/** To the API server a null is a key left out, and Helm charts render many. */
function dropNulls(data: unknown): void {
  const blocks = new Set([Object(data)]);
  for (const block of blocks) {
    for (const [key, value] of Object.entries(block)) {
      if (value === null) delete block[key];
      else if (typeof value === 'object') blocks.add(value);
    }
  }
}

/** The keys of `block` that `schema` does not know, each after `prefix`. */
export function otherKeys(block: object, schema: z.ZodObject, prefix = ''): string[] {
  return Object.keys(block).flatMap((key) => (Object.hasOwn(schema.shape, key) ? [] : [`${prefix}${key}`]));
}
