import { pickRows } from '@cloudtick/kernel';
import type { Dependencies, Tasks } from '@cloudtick/protocol';

const NO_EDGE = -1;

enum Visit {
  NOT_YET,
  ON_PATH,
  DONE,
}

/** Each row's edges to its parents, as linked lists. */
function edgeLists(rows: number, { count, child }: Dependencies) {
  const firstEdge = new Int32Array(rows).fill(NO_EDGE);
  const nextEdge = new Int32Array(count);
  for (let edge = count - 1; edge >= 0; edge--) {
    nextEdge[edge] = firstEdge[child[edge]];
    firstEdge[child[edge]] = edge;
  }
  return { firstEdge, nextEdge };
}

/**
 * The edges less those that close a cycle in a depth-first search. `onCycle` hears the child of each.
 * The path is a list, because a chain may be deeper than the stack.
 */
export function withoutCycles(rows: number, edges: Dependencies, onCycle: (row: number) => void): Dependencies {
  const { firstEdge: unfollowed, nextEdge } = edgeLists(rows, edges);
  const visits = new Uint8Array(rows);
  const closing = new Set<number>();
  const path: number[] = [];
  for (let root = 0; root < rows; root++) {
    if (visits[root] === Visit.NOT_YET) path.push(root);
    while (path.length > 0) {
      const row = path[path.length - 1];
      const edge = unfollowed[row];
      visits[row] = edge === NO_EDGE ? Visit.DONE : Visit.ON_PATH;
      if (edge === NO_EDGE) {
        path.pop();
        continue;
      }
      unfollowed[row] = nextEdge[edge];
      const parent = edges.parent[edge];
      if (visits[parent] === Visit.NOT_YET) path.push(parent);
      else if (visits[parent] === Visit.ON_PATH) {
        onCycle(row);
        closing.add(edge);
      }
    }
  }
  if (closing.size === 0) return edges;
  return pickRows(
    edges,
    [...nextEdge.keys()].filter((edge) => !closing.has(edge)),
  );
}

/** For each task, the estimated length of the longest chain of work that starts with it. */
export function longestPaths(tasks: Tasks, edges: Dependencies): Float64Array {
  const { parent } = edges;
  const { firstEdge, nextEdge } = edgeLists(tasks.count, edges);
  const childrenLeft = new Int32Array(tasks.count);
  for (let edge = 0; edge < edges.count; edge++) childrenLeft[parent[edge]]++;
  const pathMs = new Float64Array(tasks.count);
  const ready: number[] = [];
  for (let row = 0; row < tasks.count; row++) if (childrenLeft[row] === 0) ready.push(row);
  for (const row of ready) {
    pathMs[row] += (tasks.estimateMs ?? tasks.runtimeMs)[row];
    for (let edge = firstEdge[row]; edge !== NO_EDGE; edge = nextEdge[edge]) {
      pathMs[parent[edge]] = Math.max(pathMs[parent[edge]], pathMs[row]);
      if (--childrenLeft[parent[edge]] === 0) ready.push(parent[edge]);
    }
  }
  return pathMs;
}
