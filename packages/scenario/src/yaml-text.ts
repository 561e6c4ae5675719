import { InputError } from '@cloudtick/kernel';
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, type Scalar, visit } from 'yaml';
import { LIMITS } from './limits.ts';

/** What the YAML or JSON text of the file `name` says. */
export function dataIn(text: string, name: string): unknown {
  const { document, lineAt } = parsed(text);
  const [error] = document.errors;
  if (error) {
    const place = `${name}:${lineAt(error.pos[0])}`;
    throw error.code === 'MULTIPLE_DOCS'
      ? new InputError(place, 'a second YAML document starts here', 'A scenario is one document. Remove the "---".')
      : new InputError(place, `not valid YAML: ${error.message}`);
  }
  const twice = repeatedKey(document);
  if (twice)
    throw new InputError(`${name}:${lineAt(twice.range?.[0] ?? 0)}`, `${twice.value}: is given twice`, 'Keep one.');
  try {
    // The count is weighted by nesting, so this admits an anchor per service and stops a bomb.
    return document.toJS({ maxAliasCount: 10 * LIMITS.services });
  } catch (cause) {
    throw new InputError(name, `not valid YAML: ${(cause as Error).message}`);
  }
}

/** The line of the deepest part of `path` that the text has. */
export function lineOf(text: string, path: readonly PropertyKey[]): number {
  const { document, lineAt } = parsed(text);
  for (let depth = path.length; depth > 0; depth--) {
    const parent = document.getIn(path.slice(0, depth - 1), true);
    const node = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && key.value === path[depth - 1])?.key
      : document.getIn(path.slice(0, depth), true);
    if (isNode(node) && node.range) return lineAt(node.range[0]);
  }
  return 1;
}

function parsed(text: string) {
  const lineCounter = new LineCounter();
  // The library would compare each key with all before it, which takes minutes for a table that was saved as a map.
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false, uniqueKeys: false });
  return { document, lineAt: (offset: number) => lineCounter.linePos(offset).line };
}

function repeatedKey(document: Document): Scalar | undefined {
  let repeated: Scalar | undefined;
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      const keys = items.map(({ key }) => key).filter(isScalar);
      repeated ??= keys.find(({ value }) => seen.size === seen.add(value).size);
    },
  });
  return repeated;
}
