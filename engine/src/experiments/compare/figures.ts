import { formatMoney, formatNumber, formatSeconds, formatShare, qosFigures, type Summary } from '@cloudtick/results';

/** One number that policies are compared by. */
export interface Figure {
  label: string;
  /** Null where the run has no such figure. `bound` is the same run under a policy that sees the future. */
  of(summary: Summary, bound?: Summary): number | null;
  format(value: number): string;
  /** For one that is charted: its axis, and the factor from the figure to that unit. */
  chart?: [unit: string, factor: number];
}

type Service = Summary['services'][number];

const SECONDS: Figure['chart'] = ['seconds', 1];
const PERCENT: Figure['chart'] = ['%', 100];

function ofJobs(of: (jobs: Summary['jobs']) => number | null): Figure['of'] {
  return ({ jobs }) => (jobs.submitted > 0 ? of(jobs) : null);
}

function total<T>(items: T[], of: (item: T) => number | null | undefined): number | null {
  const known = items.flatMap((item) => of(item) ?? []);
  return known.length > 0 ? known.reduce((sum, value) => sum + value) : null;
}

/** A share over all services, each weighed by its requests. */
function ofRequests(of: (service: Service) => number | undefined): Figure['of'] {
  return ({ services }) => {
    const known = services.filter((service) => of(service) !== undefined);
    const part = total(known, (service) => (of(service) as number) * service.requests);
    return part && part / (total(known, ({ requests }) => requests) as number);
  };
}

function replicaHours({ services }: Summary): number | null {
  return total(services, (service) => service.replicaHours);
}

function cpuUtilisation({ datacenters }: Summary): number | null {
  const known = datacenters.filter((site) => site.cpuUtilisation !== null);
  const cores = (site: Summary['datacenters'][number]) =>
    site.resourcePool.find(({ resource }) => resource === 'cpu')?.meanCapacity ?? 1;
  const busy = total(known, (site) => (site.cpuUtilisation as number) * cores(site));
  return busy && busy / (total(known, cores) as number);
}

export const FIGURES = {
  replicaHours: { label: 'Replica-hours', of: replicaHours, format: formatNumber, chart: ['replica-hours', 1] },
  wastedReplicaHours: {
    label: 'Above the bound',
    of: (summary, bound) =>
      bound?.services.length ? Number(replicaHours(summary)) - Number(replicaHours(bound)) : null,
    format: formatNumber,
  },
  overloadedShare: {
    label: 'Overloaded',
    of: ofRequests((service) => service.overloadedShare),
    format: formatShare,
    chart: PERCENT,
  },
  droppedShare: { label: 'Dropped', of: ofRequests((service) => service.droppedShare), format: formatShare },
  sloMissedShare: { label: 'Outside the SLO', of: ofRequests(({ slo }) => slo?.missedShare), format: formatShare },
  unplacedTimeShare: {
    label: 'Waiting for room',
    of: ofRequests((service) => service.unplacedTimeShare ?? undefined),
    format: formatShare,
  },
  scalingActions: {
    label: 'Actions',
    of: ({ services }) => total(services, ({ scaleUps, scaleDowns }) => scaleUps + scaleDowns),
    format: formatNumber,
  },
  meanWaitSeconds: {
    label: 'Mean wait',
    of: ofJobs((jobs) => jobs.meanWaitSeconds),
    format: formatSeconds,
    chart: SECONDS,
  },
  maxWaitSeconds: {
    label: 'Longest wait',
    of: ofJobs((jobs) => jobs.maxWaitSeconds),
    format: formatSeconds,
    chart: SECONDS,
  },
  meanBoundedSlowdown: {
    label: 'Slowdown',
    of: ofJobs((jobs) => jobs.meanBoundedSlowdown),
    format: formatNumber,
    chart: ['mean bounded slowdown', 1],
  },
  makespanSeconds: {
    label: 'Makespan',
    of: ofJobs((jobs) => jobs.makespanSeconds),
    format: formatSeconds,
    chart: SECONDS,
  },
  jobsNotCompleted: {
    label: 'Not completed',
    of: ofJobs(({ submitted, completed }) => submitted - completed),
    format: formatNumber,
  },
  satisfaction: {
    label: 'User satisfaction',
    of: (summary) => qosFigures(summary).satisfaction,
    format: formatShare,
    chart: PERCENT,
  },
  nodeUtilisation: {
    label: 'Node utilisation',
    of: (summary) => qosFigures(summary).nodeUtilisation,
    format: formatShare,
    chart: PERCENT,
  },
  loadBalance: {
    label: 'Load balance',
    of: (summary) => qosFigures(summary).loadBalance,
    format: formatNumber,
    chart: ["Jain's index", 1],
  },
  cpuUtilisation: { label: 'CPU utilisation', of: cpuUtilisation, format: formatShare },
  vmHours: {
    label: 'VM-hours',
    of: ({ datacenters }) => total(datacenters, ({ pools }) => total(pools, ({ vmHours }) => vmHours)),
    format: formatNumber,
  },
  energyKwh: { label: 'Energy (kWh)', of: (summary) => summary.energyKwh, format: formatNumber },
  cost: { label: 'Cost', of: (summary) => summary.cost, format: formatMoney },
} satisfies Record<string, Figure>;

export type FigureKey = keyof typeof FIGURES;
