import { Document, isCollection, isMap, isScalar, parseDocument } from 'yaml';
import { type Block, isBlock, type Path } from './schema.ts';

/** The keys and values in YAML text, or nothing if it is not valid. */
export function dataOf(text: string): Block | undefined {
  const document = parseDocument(text, { merge: true });
  if (document.errors.length > 0) return undefined;
  try {
    const data = document.toJS() ?? {};
    return isBlock(data) ? data : undefined;
  } catch {
    return undefined;
  }
}

/** The text with one value set, or removed if it is undefined. Comments and layout are kept where they can be. */
export function withValue(text: string, path: Path, value: unknown): string {
  let document: Document = parseDocument(text, { merge: true });
  const parents = path.map((_, depth) => document.getIn(path.slice(0, depth), true));
  const isShared = (node: unknown) => isMap(node) && node.items.some(({ key }) => isScalar(key) && key.source === '<<');
  const empty = parents.findIndex((node, depth) => depth > 0 && isScalar(node));
  if (empty > 0) document.setIn(path.slice(0, empty), document.createNode(typeof path[empty] === 'number' ? [] : {}));
  else if (parents.some((node) => node && (!isCollection(node) || isShared(node)))) {
    // What an alias stands for is written out, so that only this use of it changes.
    document = new Document(dataOf(text), { aliasDuplicateObjects: false });
  }
  if (value !== undefined) document.setIn(path, typeof value === 'object' ? document.createNode(value) : value);
  else if (document.hasIn(path)) document.deleteIn(path);
  return document.toString({ lineWidth: 0 });
}

export function yamlOf(data: Block): string {
  return new Document(data).toString({ lineWidth: 0 });
}
