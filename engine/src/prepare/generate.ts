import { type GenerateOptions, LIMITS } from '@cloudtick/scenario';
import { type JobType, jobType, PAPER_JOB_TYPES } from '@cloudtick/scenario/job-types';
import type { Workload } from '@cloudtick/workload';
import { generateJobs, generateLike } from '@cloudtick/workload/generator';
import { datacenterChooser } from './placement-weights.ts';
import type { Preparation } from './preparation.ts';

/** Generated jobs are held in memory whole. */
const MOST_TASKS = LIMITS.tasks / 2;
const MOST_LINKS = 2 * LIMITS.tasks;
const MOST_MODEL_TASKS = 10_000_000;
const PATH = ['jobs', 'generate'];

/** The scenario's synthetic jobs: of its job types, or like `model`. */
export function generateWorkload(preparation: Preparation, options: GenerateOptions, model?: Workload): Workload {
  const { scenario, source } = preparation;
  const refuseAbove = (most: number, amount: number, what: string) => {
    if (amount > most) throw source.error([...PATH, 'jobs'], `would make more than the limit of ${most} ${what}`);
  };
  if (model) {
    if (options.types) throw source.error([...PATH, 'types'], 'has no meaning beside "like"');
    if (['tasksPerJob', 'instancesPerTask'].some((key) => source.has([...PATH, key]))) {
      preparation.assumptions.add(
        'Jobs have as many tasks and instances as those of the trace, whatever was asked for.',
      );
    }
    const { count, job } = model.tasks;
    if (count > MOST_MODEL_TASKS) {
      const problem = `is past the limit of ${MOST_MODEL_TASKS} tasks to fit to`;
      throw source.error([...PATH, 'like'], problem, 'Take a part of it, with --from, --to or --last.');
    }
    refuseAbove(MOST_TASKS, (options.jobs * count) / (job ? new Set(job.subarray(0, count)).size : count), 'tasks');
    return generateLike(model, options, scenario.seed);
  }
  const meanTasks = (options.tasksPerJob + 1) / 2;
  refuseAbove(MOST_TASKS, options.jobs * meanTasks, 'tasks');
  refuseAbove(MOST_LINKS, (options.jobs * meanTasks * meanTasks) / 2, 'links between tasks');
  options.types ??= paperTypes();
  const { datacenters, seed } = scenario;
  const names = datacenters.map(({ name }) => name);
  const spread = names.length > 1 ? { names, choose: datacenterChooser(datacenters) } : undefined;
  return generateJobs(options, options.types, seed, spread);
}

function paperTypes(): Record<string, JobType> {
  return Object.fromEntries(Object.entries(PAPER_JOB_TYPES).map(([name, type]) => [name, jobType.parse(type)]));
}
