import { suggest } from '@cloudtick/kernel';
import { hasMachines, type KeyPath, schedulerBlock, workerGroups } from '@cloudtick/scenario';
import type { PreparedJobs } from './jobs.ts';
import type { Preparation } from './preparation.ts';

export function prepareScheduler(preparation: Preparation): void {
  const { scenario, catalog } = preparation;
  const { scheduler } = scenario;
  const policy = preparation.choose(catalog.schedulers, scheduler.policy, ['scheduler', 'policy']);
  preparation.choose(catalog.placements, scheduler.placement, ['scheduler', 'placement']);
  preparation.checkParams(policy, scheduler, schedulerBlock, ['scheduler']);
  if (policy.usesQos) scheduler.qos ??= { standardised: false };
}

/** Checks the scheduler's rules against the jobs and the datacenters, and standardises the jobs' QoS needs. */
export async function prepareSchedulerInputs(preparation: Preparation, jobs: PreparedJobs): Promise<PreparedJobs> {
  const { scenario, source, assumptions } = preparation;
  if (!scenario.datacenters.some(hasMachines)) {
    if (source.has(['scheduler'])) assumptions.add('The scheduler has no part to play, as capacity is unlimited.');
    return jobs;
  }
  checkPools(preparation, jobs);
  if (!scenario.scheduler.qos) return jobs;
  const { prepareQos } = await import('./qos.ts');
  return prepareQos(preparation, scenario.scheduler.qos, jobs);
}

function checkPools({ scenario, source }: Preparation, { jobTypes }: PreparedJobs): void {
  const groupNames = scenario.datacenters.flatMap((site) => workerGroups(site).flatMap(({ name }) => name ?? []));
  const check = (names: string[], known: string[], path: KeyPath, what: string, hint: string) => {
    const at = names.findIndex((name) => !known.includes(name));
    if (at < 0) return;
    throw source.error([...path, at], `"${names[at]}" is not ${what}`, known[0] ? suggest(names[at], known) : hint);
  };
  const pooled = new Set<string>();
  for (const [index, pool] of (scenario.scheduler.pools ?? []).entries()) {
    const path = ['scheduler', 'pools', index];
    check(pool.groups, groupNames, [...path, 'groups'], 'a group that runs tasks', 'Give the group a "name".');
    check(pool.jobTypes, jobTypes, [...path, 'jobTypes'], 'a job type', 'Give the jobs a "job_type" column.');
    const taken = pool.groups.find((name) => pooled.has(name));
    if (taken) throw source.error([...path, 'groups'], `"${taken}" is in another pool already`);
    for (const name of pool.groups) pooled.add(name);
  }
}
