import type { TaskBatches } from '@cloudtick/coordinator';
import { datacenter } from '@cloudtick/scenario';
import { batchesOf, streamTrace, type TraceNotes, type Workload } from '@cloudtick/workload';
import type { Preparation } from './preparation.ts';

export interface PreparedJobs {
  /** Each datacenter's work; empty without jobs. A stream can be read only once. */
  batches(): TaskBatches[];
  /** The same, where it was read whole. */
  workloads?: Workload[];
  spansNodes: boolean;
}

export interface JobOptions {
  /** Whether the trace may be simulated as it is read. The run then fails with OutOfOrder if it is not sorted. */
  stream?: boolean;
  /** Whether to record a row for each instance. */
  instances?: boolean;
}

/** Reads the jobs, and settles which datacenter they run in. */
export async function prepareJobs(
  preparation: Preparation,
  { stream, instances = false }: JobOptions,
): Promise<PreparedJobs> {
  const { scenario, source, cache } = preparation;
  if (!scenario.jobs) {
    settleDatacenters(preparation);
    return { batches: () => [], spansNodes: false };
  }
  const { trace: path, ...options } = scenario.jobs;
  const file = source.resolvePath(path);
  scenario.jobs.trace = file;
  const streamed = stream && !instances ? await streamTrace(file, options) : undefined;
  const trace = streamed ?? (await cache.trace(file, options, instances));
  preparation.addInput(file, trace);
  settleDatacenters(preparation, trace);
  const spansNodes = trace.spansNodes ?? false;
  if ('batches' in trace) return { batches: () => [trace.batches], spansNodes };
  return { batches: () => [batchesOf(trace)], workloads: [trace], spansNodes };
}

function settleDatacenters({ scenario, source, assumptions }: Preparation, trace?: TraceNotes): void {
  if (scenario.datacenters.length > 0) return;
  const main = source.check(datacenter, { hosts: trace?.hosts }, ['datacenters']);
  scenario.datacenters.push(main);
  const cores = main.hosts.reduce((sum, { count, cpu }) => sum + (count * cpu) / 1000, 0);
  assumptions.add(
    cores > 0
      ? `The datacenter is the machine that the trace names, with ${cores} cores.`
      : 'The datacenter has as much capacity as is asked for.',
  );
}
