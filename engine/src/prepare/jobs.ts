import type { TaskBatches } from '@cloudtick/coordinator';
import { suggest } from '@cloudtick/kernel';
import { datacenter, type Jobs } from '@cloudtick/scenario';
import { batchesOf, jobOpeners, type Trace, type Workload } from '@cloudtick/workload';
import { datacenterFor } from '@cloudtick/workload/generator';
import { prepareCarbon, prepareDatacenters } from './datacenters.ts';
import { generateWorkload } from './generate.ts';
import { readJobsInput } from './inputs.ts';
import type { Preparation } from './preparation.ts';

export interface PreparedJobs {
  /** Each datacenter's work; empty without jobs. A stream can be read only once. */
  batches(): TaskBatches[];
  /** The same, where it was read whole. */
  workloads?: Workload[];
  spansNodes: boolean;
  /** The names that a task's `jobType` indexes. */
  jobTypes: string[];
}

export interface JobOptions {
  /** Whether the trace may be simulated as it is read. The run then fails with OutOfOrder if it is not sorted. */
  stream?: boolean;
  /** Whether to record a row for each instance. */
  instances?: boolean;
  /** Whether to keep what the trace calls each task. By default, that is with `instances`. */
  ids?: boolean;
}

/** Reads or generates the jobs, and settles the datacenters that they run in. */
export async function prepareJobs(
  preparation: Preparation,
  { stream, instances = false, ids = instances }: JobOptions,
): Promise<PreparedJobs> {
  const { jobs } = preparation.scenario;
  prepareDatacenters(preparation);
  await prepareCarbon(preparation);
  if (!jobs) {
    settleDatacenters(preparation);
    return { batches: () => [], spansNodes: false, jobTypes: [] };
  }
  if (jobs.generate) {
    const { like } = jobs.generate;
    const model = like === undefined ? undefined : ((await readJobsInput(preparation, jobs, like)) as Trace);
    if (like !== undefined) jobs.generate.like = preparation.source.resolvePath(like);
    const workload = generateWorkload(preparation, jobs.generate, model);
    settleDatacenters(preparation, () => datacenterFor(workload), 'sized to the generated jobs');
    return whole(preparation, jobs, workload, false);
  }
  const trace = await readJobsInput(preparation, jobs, jobs.trace ?? '', {
    stream: !!stream && !instances && !jobs.failureRate,
    keepIds: ids,
  });
  jobs.trace = preparation.source.resolvePath(jobs.trace ?? '');
  settleDatacenters(preparation, () => ({ hosts: trace.hosts }), 'the machine that the trace names');
  const spansNodes = trace.spansNodes ?? false;
  if (!('batches' in trace)) return whole(preparation, jobs, trace, spansNodes);
  return { batches: () => [trace.batches], spansNodes: jobs.spanNodes ?? spansNodes, jobTypes: [] };
}

function whole(preparation: Preparation, jobs: Jobs, read: Workload, spansNodes: boolean): PreparedJobs {
  const workload = withFailures(preparation, read, jobs.failureRate);
  return {
    batches: () => [batchesOf(workload)],
    workloads: [workload],
    spansNodes: jobs.spanNodes ?? spansNodes,
    jobTypes: workload.jobTypes ?? [],
  };
}

/** A job's chance of failing is borne by its first task. Types that `rates` leaves out keep the chance they have. */
function withFailures({ source }: Preparation, workload: Workload, rates: Jobs['failureRate']): Workload {
  if (rates === undefined) return workload;
  const { tasks, jobTypes = [] } = workload;
  const byName = new Map(typeof rates === 'number' ? [] : Object.entries(rates));
  for (const name of byName.keys()) {
    if (jobTypes.includes(name)) continue;
    const mend = jobTypes.length > 0 ? suggest(name, jobTypes) : 'These jobs have no types, so give one figure.';
    throw source.error(['jobs', 'failureRate', name], 'is not a job type', mend);
  }
  const opens = jobOpeners(tasks);
  const failureRate = new Float64Array(tasks.count).map((_, row) => {
    const rate = typeof rates === 'number' ? rates : byName.get(jobTypes[tasks.jobType?.[row] ?? 0]);
    if (rate === undefined) return tasks.failureRate?.[row] ?? 0;
    return opens[row] * rate;
  });
  return { ...workload, tasks: { ...tasks, failureRate } };
}

/** Gives a scenario that names no datacenter the one that `machines` describes, which is `what`. */
function settleDatacenters(preparation: Preparation, machines = () => ({}), what = ''): void {
  const { scenario, source, assumptions } = preparation;
  if (scenario.datacenters.length > 0) return;
  const main = source.check(datacenter, machines(), ['datacenters']);
  scenario.datacenters.push(main);
  prepareDatacenters(preparation);
  const cores = main.hosts.reduce((sum, { count, cpu }) => sum + (count * cpu) / 1000, 0);
  assumptions.add(
    cores > 0
      ? `The datacenter is ${what}, with ${cores} cores.`
      : 'The datacenter has as much capacity as is asked for.',
  );
}
