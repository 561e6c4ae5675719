import type { Target } from '@cloudtick/scenario';
import type { PreparedJobs } from './jobs.ts';
import type { Preparation } from './preparation.ts';

/** Gives each service and each job its datacenter. */
export function route({ scenario, source }: Preparation, jobs: PreparedJobs, targets: Target[]): PreparedJobs {
  if (scenario.datacenters.length > 1) throw source.error(['datacenters'], 'a run has one datacenter');
  for (const target of targets) target.shard = 0;
  return jobs;
}
