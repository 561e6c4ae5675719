import { reserve } from '@cloudtick/kernel';
import type { Dependencies } from '@cloudtick/protocol';

export function noEdges(): Dependencies {
  return { count: 0, child: new Int32Array(0), parent: new Int32Array(0) };
}

/** Makes the rows from `first` up to `end` parents of `child`. */
export function link(edges: Dependencies, child: number, first: number, end: number): void {
  if (edges.count + end - first > edges.child.length) reserve(edges, edges.count + end - first);
  for (let parent = first; parent < end; parent++) {
    edges.child[edges.count] = child;
    edges.parent[edges.count++] = parent;
  }
}
