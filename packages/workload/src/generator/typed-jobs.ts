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

/** The rows of a job's last tasks, which its dependants wait for. */
interface Ending {
  submitMs: number;
  first: number;
  end: number;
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
  const endings = (spread?.names ?? ['']).map(() => jobTypes.map((): Ending[] => []));

  for (let job = 0, first = 0; job < jobs; first += taskCounts[job++]) {
    const count = taskCounts[job];
    const jobType = chooseType(contents.next());
    const { type, parentTypes, stages } = kinds[jobType];
    const shard = spread?.choose(placing.next()) ?? 0;
    const priority = contents.integer(1, LOWEST_PRIORITY);
    const user = contents.integer(0, options.users - 1);
    const durationMs = drawWithin(type.duration, SECOND_MS, contents);
    const stepMs = durationMs >= count * SECOND_MS && durationMs % SECOND_MS === 0 ? SECOND_MS : 1;
    const runtimeMs = stepMs * Math.round(durationMs / count / stepMs);
    const candidates = parentage.next() < type.parentChance ? parentTypes.map((each) => endings[shard][each]) : [];
    const parents = drawParents(candidates, submitMs[job], parentage);
    const stageOf: number[] = [];
    while (stageOf.length < count) stageOf.push(contents.integer(0, stages.length - 1));
    stageOf.sort((a, b) => a - b);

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
        for (const parent of parents) link(dependencies, row, parent.first, parent.end);
      }
    }
    tasks.failureRate[first + contents.integer(0, count - 1)] = type.failureRate;
    endings[shard][jobType].push({ submitMs: submitMs[job], first: thisStage, end: first + count });
  }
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

/** Up to three different jobs, evenly from all the candidates that were submitted before `nowMs`. */
function drawParents(candidates: Ending[][], nowMs: number, random: Random): Ending[] {
  const earlier = candidates.map((list) => countBefore(list, nowMs));
  const available = earlier.reduce((sum, count) => sum + count, 0);
  const parents: Ending[] = [];
  if (available === 0) return parents;
  for (const wanted = Math.min(available, random.integer(1, MOST_PARENTS)); parents.length < wanted; ) {
    let index = random.integer(0, available - 1);
    let list = 0;
    while (index >= earlier[list]) index -= earlier[list++];
    if (!parents.includes(candidates[list][index])) parents.push(candidates[list][index]);
  }
  return parents;
}

function countBefore(endings: Ending[], nowMs: number): number {
  let low = 0;
  for (let high = endings.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (endings[middle].submitMs < nowMs) low = middle + 1;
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
