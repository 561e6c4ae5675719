import { InputError, pickRows, sliceRows, sortedRows } from '@cloudtick/kernel';
import type { Dependencies, TaskBatch, Tasks } from '@cloudtick/protocol';
import { longestPaths, withoutCycles } from './graph.ts';

const BATCH_ROWS = 4096;

/** Tasks in order of submission, and the edges between them. */
export interface Workload {
  tasks: Tasks;
  dependencies?: Dependencies;
  /** What the source calls each task. */
  ids?: ArrayLike<string | number>;
  /** The names that the columns `jobType`, `taskType` and `datacenter` index. */
  jobTypes?: string[];
  taskTypes?: string[];
  datacenterNames?: string[];
  /** The names of the `qos` columns. */
  qosNames?: string[];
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
 * refused at `placeOf` one of its rows; or, given `onRepair`, loses the edge that closes it.
 */
export function arrange<W extends Workload>(workload: W, placeOf: (row: number) => string, onRepair?: () => void): W {
  const { tasks, ids } = workload;
  const inOrder = tasks.submitMs
    .subarray(0, tasks.count)
    .every((timeMs, row, all) => row === 0 || all[row - 1] <= timeMs);
  if (inOrder && !workload.dependencies) return workload;
  const acyclic =
    workload.dependencies &&
    withoutCycles(tasks.count, workload.dependencies, (row) => {
      if (onRepair) return onRepair();
      const mend = 'Remove one link of the cycle, or have that done with "cycles: repair".';
      throw new InputError(placeOf(row), 'this task depends on itself, through its parents', mend);
    });
  const order = sortedRows(tasks.submitMs, tasks.count);
  return {
    ...workload,
    tasks: pickRows(acyclic ? { ...tasks, pathMs: longestPaths(tasks, acyclic) } : tasks, order),
    dependencies: acyclic && renumber(acyclic, order),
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

/** 1 for each row that is the first of its job. */
export function jobOpeners({ count, job }: Tasks): Uint8Array {
  if (!job) return new Uint8Array(count).fill(1);
  const seen = new Uint8Array(job.reduce((most, each) => Math.max(most, each), 0) + 1);
  return new Uint8Array(count).map((_, row) => {
    const opens = 1 - seen[job[row]];
    seen[job[row]] = 1;
    return opens;
  });
}
