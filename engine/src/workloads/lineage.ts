import type { Speller, Workload } from '@cloudtick/workload';

/** The parents of number n are those in `parent` from `first[n]` up to `first[n + 1]`. */
export interface Parents {
  first: Int32Array;
  parent: Int32Array;
}

/** Jobs or tasks, numbered over all datacenters. */
export interface Family extends Parents {
  count: number;
  spellName(member: number, speller: Speller): void;
}

/** Which tasks make up which job, what each is called and what it waits for. */
export interface Lineage {
  jobs: Family;
  tasks: Family;
  jobOfTask: Int32Array;
  firstTaskOfJob: Int32Array;
}

/** Tasks keep the names that their trace gave them. A job of one such task is called after it. */
export function lineageOf(workloads: Workload[]): Lineage {
  const count = workloads.reduce((sum, { tasks }) => sum + tasks.count, 0);
  const jobOfTask = new Int32Array(count);
  const placeInJob = new Int32Array(count);
  const firstTaskOfJob = new Int32Array(count);
  const numberOfJob = new Int32Array(count);
  const tasksSeen = new Int32Array(count);
  let jobCount = 0;
  let task = 0;
  for (const { job, count: rows } of workloads.map(({ tasks }) => tasks)) {
    const codes = new Int32Array(job ? job.reduce((most, each) => Math.max(most, each), 0) + 1 : 0).fill(-1);
    for (let row = 0; row < rows; row++, task++) {
      let code = job ? codes[job[row]] : -1;
      if (code < 0) {
        code = jobCount++;
        if (job) codes[job[row]] = code;
        firstTaskOfJob[code] = task;
        numberOfJob[code] = (job ? job[row] : task) + 1;
      }
      jobOfTask[task] = code;
      placeInJob[task] = ++tasksSeen[code];
    }
  }

  const hasJobs = workloads.some(({ tasks }) => tasks.job);
  const ids =
    workloads.length > 1 && workloads[0].ids
      ? workloads.flatMap((each) => Array.from(each.ids ?? []))
      : workloads[0]?.ids;
  const spellJob = (job: number, speller: Speller) => {
    if (ids && !hasJobs) return speller.spell(String(ids[firstTaskOfJob[job]]));
    speller.spell('job_');
    speller.spellWhole(numberOfJob[job]);
  };
  const spellTask = (member: number, speller: Speller) => {
    if (ids) return speller.spell(String(ids[member]));
    spellJob(jobOfTask[member], speller);
    speller.spell('_task_');
    speller.spellWhole(placeInJob[member]);
  };
  return {
    jobs: { count: jobCount, spellName: spellJob, ...parentsOf(workloads, jobOfTask, jobCount, true) },
    tasks: { count, spellName: spellTask, ...parentsOf(workloads, jobOfTask, count, false) },
    jobOfTask,
    firstTaskOfJob,
  };
}

export function namesOf({ count, spellName }: Family): string[] {
  let name = '';
  const add = (piece: string | number) => {
    name += piece;
  };
  const speller = { spell: add, spellWhole: add };
  return Array.from({ length: count }, (_, member) => {
    name = '';
    spellName(member, speller);
    return name;
  });
}

/** The links between jobs, or else those between tasks, each once. */
function parentsOf(workloads: Workload[], jobOfTask: Int32Array, count: number, ofJobs: boolean): Parents {
  const edges = workloads.reduce((sum, { dependencies }) => sum + (dependencies?.count ?? 0), 0);
  const lastEdge = new Int32Array(count).fill(-1);
  const earlierEdge = new Int32Array(edges);
  const parentAt = new Int32Array(edges);
  let found = 0;
  let offset = 0;
  for (const { tasks, dependencies } of workloads) {
    // Only in a generated workload does a link between jobs hold for all their tasks.
    const linksJobs = !tasks.job || tasks.lagMs !== undefined;
    // Backwards, so that each list is then read in the order of the edges.
    for (let edge = (dependencies?.count ?? 0) - 1; dependencies && edge >= 0; edge--) {
      const child = offset + dependencies.child[edge];
      const parent = offset + dependencies.parent[edge];
      if (ofJobs !== (linksJobs && jobOfTask[child] !== jobOfTask[parent])) continue;
      const member = ofJobs ? jobOfTask[child] : child;
      parentAt[found] = ofJobs ? jobOfTask[parent] : parent;
      earlierEdge[found] = lastEdge[member];
      lastEdge[member] = found++;
    }
    offset += tasks.count;
  }
  const first = new Int32Array(count + 1);
  const parent = new Int32Array(found);
  const lastChild = new Int32Array(count).fill(-1);
  for (let member = 0, kept = 0; member < count; first[++member] = kept) {
    for (let edge = lastEdge[member]; edge >= 0; edge = earlierEdge[edge]) {
      if (lastChild[parentAt[edge]] !== member) parent[kept++] = parentAt[edge];
      lastChild[parentAt[edge]] = member;
    }
  }
  return { first, parent };
}
