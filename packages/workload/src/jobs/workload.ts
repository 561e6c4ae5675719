import { InputError, pickRows, sliceRows, sortedRows } from '@cloudtick/kernel';
import type { Dependencies, TaskBatch, Tasks } from '@cloudtick/protocol';

const BATCH_ROWS = 4096;

/** Tasks in order of submission, and the edges between them. */
export interface Workload {
  tasks: Tasks;
  dependencies?: Dependencies;
  /** What the source calls each task. */
  ids?: ArrayLike<string | number>;
}

/** A table of `rows` tasks with only the columns that every task has. */
export function emptyTasks(rows: number): Tasks {
  return {
    count: rows,
    submitMs: new Float64Array(rows),
    runtimeMs: new Float64Array(rows),
    cpuMillis: new Int32Array(rows),
    qos: [],
  };
}

/**
 * Makes a workload of rows and edges in any order; ties in submission keep their order. A cycle is
 * refused at `placeOf` one of its rows.
 */
export function arrange({ tasks, dependencies, ids }: Workload, placeOf: (row: number) => string): Workload {
  const linked = dependencies ? { ...tasks, pathMs: longestPaths(tasks, dependencies, placeOf) } : tasks;
  const inOrder = tasks.submitMs
    .subarray(0, tasks.count)
    .every((timeMs, row, all) => row === 0 || all[row - 1] <= timeMs);
  if (inOrder && !dependencies) return { tasks, ids };
  const order = sortedRows(tasks.submitMs, tasks.count);
  return {
    tasks: pickRows(linked, order),
    dependencies: dependencies && renumber(dependencies, order),
    ids: ids && Array.from(order, (row) => ids[row]),
  };
}

export function* batchesOf({ tasks, dependencies }: Workload): Generator<TaskBatch> {
  let edge = 0;
  for (let first = 0, last = false; !last; first += BATCH_ROWS) {
    const end = Math.min(first + BATCH_ROWS, tasks.count);
    const firstEdge = edge;
    while (dependencies && edge < dependencies.count && dependencies.child[edge] < end) edge++;
    last = end === tasks.count;
    yield {
      first,
      tasks: sliceRows(tasks, first, end),
      dependencies: dependencies && sliceRows(dependencies, firstEdge, edge),
      last,
    };
  }
}

function renumber({ count, child, parent }: Dependencies, order: Int32Array): Dependencies {
  const position = new Int32Array(order.length);
  for (let row = 0; row < order.length; row++) position[order[row]] = row;
  const edges = {
    count,
    child: child.subarray(0, count).map((row) => position[row]),
    parent: parent.subarray(0, count).map((row) => position[row]),
  };
  return pickRows(edges, sortedRows(edges.child));
}

/** Works from the leaves up, so the rows that are never reached are those on or above a cycle. */
function longestPaths(
  tasks: Tasks,
  { count, child, parent }: Dependencies,
  placeOf: (row: number) => string,
): Float64Array {
  const childrenLeft = new Int32Array(tasks.count);
  const firstEdge = new Int32Array(tasks.count).fill(-1);
  const nextEdge = new Int32Array(count);
  for (let edge = 0; edge < count; edge++) {
    childrenLeft[parent[edge]]++;
    nextEdge[edge] = firstEdge[child[edge]];
    firstEdge[child[edge]] = edge;
  }
  const pathMs = new Float64Array(tasks.count);
  const ready = [...childrenLeft.keys()].filter((row) => childrenLeft[row] === 0);
  for (const row of ready) {
    pathMs[row] += (tasks.estimateMs ?? tasks.runtimeMs)[row];
    for (let edge = firstEdge[row]; edge >= 0; edge = nextEdge[edge]) {
      pathMs[parent[edge]] = Math.max(pathMs[parent[edge]], pathMs[row]);
      if (--childrenLeft[parent[edge]] === 0) ready.push(parent[edge]);
    }
  }
  if (ready.length === tasks.count) return pathMs;

  const stuckChild = new Map<number, number>();
  for (let edge = 0; edge < count; edge++) if (childrenLeft[child[edge]] > 0) stuckChild.set(parent[edge], child[edge]);
  let [row] = stuckChild.keys();
  for (let step = 0; step < stuckChild.size; step++) row = stuckChild.get(row) as number;
  throw new InputError(
    placeOf(row),
    'this task depends on itself, through its parents',
    'Remove one link of the cycle.',
  );
}
