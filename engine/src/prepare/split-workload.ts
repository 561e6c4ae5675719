import { pickRows } from '@cloudtick/kernel';
import type { Workload } from '@cloudtick/workload';

/** For each task, the first row of all the tasks that are linked to it by a shared job or by dependencies. */
export function connectedGroups({ tasks, dependencies }: Workload): Int32Array {
  const first = new Int32Array(tasks.count).map((_, row) => row);
  const find = (row: number) => {
    let at = row;
    for (; first[at] !== at; at = first[at]) first[at] = first[first[at]];
    return at;
  };
  const join = (one: number, other: number) => {
    const [a, b] = [find(one), find(other)];
    first[Math.max(a, b)] = Math.min(a, b);
  };
  if (tasks.job) {
    const jobs = tasks.job.subarray(0, tasks.count);
    const rowOfJob = new Int32Array(jobs.reduce((most, job) => Math.max(most, job), 0) + 1).fill(-1);
    for (let row = 0; row < tasks.count; row++) {
      if (rowOfJob[jobs[row]] < 0) rowOfJob[jobs[row]] = row;
      else join(row, rowOfJob[jobs[row]]);
    }
  }
  for (let edge = 0; dependencies && edge < dependencies.count; edge++)
    join(dependencies.child[edge], dependencies.parent[edge]);
  return first.map((_, row) => find(row));
}

/** One workload for each shard, in the same order. No edge may join two shards. */
export function splitWorkload(workload: Workload, shardOf: Int32Array, shards: number): Workload[] {
  const { tasks, dependencies, ids } = workload;
  const rowsOf = positionsByKey(shardOf, shards);
  const position = new Int32Array(tasks.count);
  for (const rows of rowsOf) for (let at = 0; at < rows.length; at++) position[rows[at]] = at;
  const edgesOf =
    dependencies &&
    positionsByKey(
      dependencies.child.subarray(0, dependencies.count).map((row) => shardOf[row]),
      shards,
    );
  return rowsOf.map((rows, shard) => ({
    ...workload,
    tasks: pickRows(tasks, rows),
    dependencies: edgesOf && {
      count: edgesOf[shard].length,
      child: edgesOf[shard].map((edge) => position[dependencies.child[edge]]),
      parent: edgesOf[shard].map((edge) => position[dependencies.parent[edge]]),
    },
    // A task without an id is known by its row in the whole.
    ids: ids ? Array.from(rows, (row) => ids[row]) : rows,
  }));
}

function positionsByKey(keys: Int32Array, keyCount: number): Int32Array[] {
  const counts = new Int32Array(keyCount);
  for (let at = 0; at < keys.length; at++) counts[keys[at]]++;
  const positions = Array.from(counts, (count) => new Int32Array(count));
  for (let at = keys.length - 1; at >= 0; at--) positions[keys[at]][--counts[keys[at]]] = at;
  return positions;
}
