import { Random, SECOND_MS, WEEK_MS, weightedChoice } from '@cloudtick/kernel';
import type { GenerateOptions } from '@cloudtick/scenario';
import type { JobType } from '@cloudtick/scenario/job-types';
import { PROFILE_NAMES } from '@cloudtick/scenario/usage';
import { longestPaths } from '../jobs/graph.ts';
import { emptyTasks, type Workload } from '../jobs/workload.ts';
import { drawArrivals, rhythmOf } from './arrivals.ts';
import { drawWithin } from './draws.ts';
import { link, noEdges } from './edges.ts';

export { GENERATED_ORIGIN_MS } from './arrivals.ts';

const MOST_PARENTS = 3;
const LOWEST_PRIORITY = 5;
const GIB = 1024;

/** The datacenters that jobs are spread over, and how a draw on (0, 1) picks one. */
export interface Spread {
  names: string[];
  choose(uniform: number): number;
}

/**
 * Jobs of the given types, as in section 3.2 of the CloudyGUI paper. A parent is always submitted before
 * its child, and in the same datacenter, so there is no cycle.
 */
export function generateJobs(
  options: GenerateOptions,
  types: Record<string, JobType>,
  seed: number,
  spread?: Spread,
): Workload {
  const { jobs, tasksPerJob, instancesPerTask, window = WEEK_MS, arrivals = 'uniform', parentBuffer, qos } = options;
  const stream = (purpose: string) => new Random(seed, `generate ${purpose}`);
  const [sizes, contents, parentage, placing, quality] = ['sizes', 'jobs', 'parents', 'datacenters', 'qos'].map(stream);
  const timing = { count: jobs, windowMs: window, resolutionMs: SECOND_MS };
  const submitMs = drawArrivals(rhythmOf(arrivals), timing, stream('arrivals'));
  const taskCounts = new Int32Array(jobs).map(() => sizes.integer(1, tasksPerJob));
  const tasks = blankTasks(taskCounts.reduce((sum, count) => sum + count));
  const datacenter = spread && new Int32Array(tasks.count);
  const dependencies = noEdges();

  const jobTypes = Object.keys(types);
  const taskTypes = [...new Set(Object.values(types).flatMap((type) => Object.keys(type.tasks)))];
  const kinds = Object.values(types).map((type) => ({
    type,
    parentTypes: [...new Set(type.parents)].map((name) => jobTypes.indexOf(name)),
    stages: Object.entries(type.tasks).map(([name, profile]) => ({
      taskType: taskTypes.indexOf(name),
      profile: PROFILE_NAMES.indexOf(profile),
    })),
  }));
  const chooseType = weightedChoice(kinds.map(({ type }) => type.share));
  /** By datacenter and job type, oldest first. */
  const earlierJobs = (spread?.names ?? ['']).map(() => jobTypes.map((): number[] => []));
  const candidates = earlierJobs.map((lists) => kinds.map(({ parentTypes }) => parentTypes.map((each) => lists[each])));
  /** The rows of each job's last stage, which its dependants wait for. */
  const [lastStage, ends] = [new Int32Array(jobs), new Int32Array(jobs)];
  const stageOf = new Int32Array(tasksPerJob);

  const addJob = (job: number, first: number) => {
    const count = taskCounts[job];
    const jobType = chooseType(contents.next());
    const { type, stages } = kinds[jobType];
    const shard = spread?.choose(placing.next()) ?? 0;
    const priority = contents.integer(1, LOWEST_PRIORITY);
    const user = contents.integer(0, options.users - 1);
    const durationMs = drawWithin(type.duration, SECOND_MS, contents);
    const stepMs = durationMs >= count * SECOND_MS && durationMs % SECOND_MS === 0 ? SECOND_MS : 1;
    const runtimeMs = stepMs * Math.round(durationMs / count / stepMs);
    const hasParents = parentage.next() < type.parentChance;
    const parents = hasParents ? drawParents(candidates[shard][jobType], submitMs, job, parentage) : [];
    drawSorted(stageOf, count, stages.length, contents);

    let previousStage = first;
    let thisStage = first;
    for (let index = 0, row = first; index < count; index++, row++) {
      if (type.ordered && index > 0 && stageOf[index] !== stageOf[index - 1]) {
        previousStage = thisStage;
        thisStage = row;
      }
      const instances = contents.integer(1, instancesPerTask);
      tasks.submitMs[row] = submitMs[job];
      tasks.runtimeMs[row] = runtimeMs;
      tasks.instances[row] = instances;
      tasks.cpuMillis[row] = divided(drawWithin(type.cpu, 1000, contents), instances);
      tasks.memoryMib[row] = divided(drawWithin(type.memory, GIB, contents), instances);
      tasks.gpuMillis[row] = divided(drawWithin(type.gpu, 1000, contents), instances);
      tasks.diskMib[row] = divided(drawWithin(type.disk, GIB, contents), instances);
      tasks.priority[row] = priority;
      tasks.user[row] = user;
      tasks.job[row] = job;
      tasks.jobTasks[row] = count;
      tasks.jobType[row] = jobType;
      tasks.taskType[row] = stages[stageOf[index]].taskType;
      tasks.profile[row] = stages[stageOf[index]].profile;
      if (datacenter) datacenter[row] = shard;
      if (thisStage > first) link(dependencies, row, previousStage, thisStage);
      else {
        tasks.lagMs[row] = parentBuffer;
        for (const parent of parents) link(dependencies, row, lastStage[parent], ends[parent]);
      }
    }
    tasks.failureRate[first + contents.integer(0, count - 1)] = type.failureRate;
    earlierJobs[shard][jobType].push(job);
    lastStage[job] = thisStage;
    ends[job] = first + count;
  };
  for (let job = 0; job < jobs; job++) addJob(job, job === 0 ? 0 : ends[job - 1]);
  tasks.qos = Object.values(qos).map(([low, high]) =>
    new Float64Array(tasks.count).map(() => quality.uniform(low, high)),
  );
  return {
    tasks: { ...tasks, datacenter, pathMs: longestPaths(tasks, dependencies) },
    dependencies,
    jobTypes,
    taskTypes,
    qosNames: Object.keys(qos),
    datacenterNames: spread?.names,
  };
}

/** Fills the start of `values` with whole numbers below `limit`, least first. */
function drawSorted(values: Int32Array, count: number, limit: number, random: Random): void {
  const counts = new Array<number>(limit).fill(0);
  for (let drawn = 0; drawn < count; drawn++) counts[random.integer(0, limit - 1)]++;
  for (let value = 0, at = 0; at < count; value++) {
    for (let left = counts[value]; left > 0; left--) values[at++] = value;
  }
}

/** Up to three different jobs, evenly from all the candidates that were submitted before `job`. */
function drawParents(candidates: number[][], submitMs: Float64Array, job: number, random: Random): number[] {
  const earlier: number[] = [];
  let available = 0;
  for (const list of candidates) {
    const count = countBefore(list, submitMs, submitMs[job]);
    earlier.push(count);
    available += count;
  }
  const parents: number[] = [];
  if (available === 0) return parents;
  for (const wanted = Math.min(available, random.integer(1, MOST_PARENTS)); parents.length < wanted; ) {
    let index = random.integer(0, available - 1);
    let list = 0;
    while (index >= earlier[list]) index -= earlier[list++];
    if (!parents.includes(candidates[list][index])) parents.push(candidates[list][index]);
  }
  return parents;
}

/** Nearly always that is all of them, or all but the last few, so the search starts from the end. */
function countBefore(jobs: number[], submitMs: Float64Array, nowMs: number): number {
  let reach = 1;
  while (reach <= jobs.length && submitMs[jobs[jobs.length - reach]] >= nowMs) reach *= 2;
  let low = Math.max(0, jobs.length - reach + 1);
  for (let high = jobs.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (submitMs[jobs[middle]] < nowMs) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** One instance's part. It is never rounded down to nothing. */
function divided(amount: number, instances: number): number {
  return Math.max(Math.min(amount, 1), Math.floor(amount / instances));
}

function blankTasks(count: number) {
  const whole = () => new Int32Array(count);
  return {
    ...emptyTasks(count),
    memoryMib: whole(),
    gpuMillis: whole(),
    diskMib: whole(),
    priority: whole(),
    user: whole(),
    instances: whole(),
    job: whole(),
    jobTasks: whole(),
    jobType: whole(),
    taskType: whole(),
    profile: whole(),
    lagMs: whole(),
    failureRate: new Float64Array(count),
  };
}
