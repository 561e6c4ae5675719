// Changes to a user's Kubernetes object that leave its comments and its other settings as they are.
import { isDeepStrictEqual } from 'node:util';
import { Document, isMap, isScalar, visit, type YAMLMap } from 'yaml';
import type { Resource } from './resources.ts';

/** What the API server adds, and would refuse or mistake on the way back. */
const SERVER_KEYS = ['resourceVersion', 'uid', 'creationTimestamp', 'generation', 'managedFields'];
const SERVER_ANNOTATIONS =
  /last-applied-configuration$|^autoscaling\.alpha\.kubernetes\.io\/(conditions|current-metrics)$/;

export function copyOf({ node, document }: Resource): Document {
  let hasAlias = false;
  visit(node, {
    Alias() {
      hasAlias = true;
    },
  });
  // An alias could point outside the object, and editing through one would change its anchor too.
  const copy = new Document(hasAlias ? node.toJS(document) : node.clone(), {
    aliasDuplicateObjects: false,
    version: '1.1',
  });
  copy.delete('status');
  const metadata = copy.get('metadata');
  if (!isMap(metadata)) return copy;
  for (const key of SERVER_KEYS) metadata.delete(key);
  const annotations = metadata.get('annotations');
  if (isMap(annotations))
    annotations.items = annotations.items.filter(({ key }) => !SERVER_ANNOTATIONS.test(String(key)));
  return copy;
}

/** Sets the leaves of `values` in `map`, and leaves alone whatever is right already. */
export function put(document: Document, map: YAMLMap, values: object): void {
  for (const [key, value] of Object.entries(values)) {
    const old = map.get(key, true);
    if (value === undefined || isDeepStrictEqual(old?.toJSON(), value)) continue;
    if (isMap(old)) put(document, old, value);
    else if (isScalar(old) && typeof value !== 'object')
      Object.assign(old, { value, type: undefined, source: undefined });
    else map.set(key, document.createNode(value));
  }
}
