import { HOUR_MS } from '@cloudtick/kernel';
import type { DatacenterReport } from '@cloudtick/protocol';
import { formatMoney, formatNumber, formatShare } from '../format.ts';
import type { Section } from '../page.ts';

export type DatacenterSummary = ReturnType<typeof summariseDatacenter>;

const RESOURCES: Record<string, [label: string, unit: string]> = {
  cpu: ['CPU', 'cores'],
  memory: ['Memory', 'GiB'],
  gpu: ['GPU', 'GPUs'],
  disk: ['Disk', 'GiB'],
};

export function summariseDatacenter(name: string, report: DatacenterReport) {
  const costs = [report.hostCost, ...report.pools.map(({ cost }) => cost)].filter((cost) => cost !== undefined);
  return {
    name,
    cpuUtilisation: report.cpuUtilisation ?? null,
    /** Of the hosts and the VMs that have a price. */
    cost: costs.length > 0 ? costs.reduce((sum, cost) => sum + cost) : null,
    energyKwh: report.energyKwh ?? null,
    carbonKg: report.carbonKg ?? null,
    hostFailures: report.hostFailures ?? null,
    migrations: report.migrations ?? null,
    pools: report.pools.map((pool) => ({
      name: pool.name,
      policy: pool.policy,
      vmHours: pool.vmMs / HOUR_MS,
      peakVms: pool.peakVms,
      cost: pool.cost ?? null,
      launched: pool.launched,
      interruptions: pool.interruptions,
      scaleUps: pool.scaleUps,
      scaleDowns: pool.scaleDowns,
    })),
    resourcePool: report.resources,
  };
}

export function datacenterFacts(datacenter: DatacenterSummary): NonNullable<Section['facts']> {
  const { cpuUtilisation, cost, energyKwh, carbonKg, hostFailures, migrations, pools, resourcePool } = datacenter;
  const facts: [string, string][] = [];
  if (cpuUtilisation !== null) facts.push(['CPU utilisation', formatShare(cpuUtilisation)]);
  for (const { resource, meanCapacity, meanReserved, peakReserved } of resourcePool) {
    const [label, unit] = RESOURCES[resource];
    const [mean, whole, peak] = [meanReserved, meanCapacity, peakReserved].map(formatNumber);
    facts.push([`${label} reserved`, `${mean} of ${whole} ${unit} on average, ${peak} at most`]);
  }
  for (const pool of pools) {
    const parts = [`${formatNumber(pool.vmHours)} VM-hours`, `${formatNumber(pool.peakVms)} at most`];
    if (pool.policy !== 'static') parts.push(`scaled ${pool.scaleUps} times up and ${pool.scaleDowns} down`);
    if (pool.interruptions > 0) parts.push(`${formatNumber(pool.interruptions)} interrupted`);
    if (pool.cost !== null) parts.push(`cost ${formatMoney(pool.cost)}`);
    facts.push([`Pool ${pool.name} (${pool.policy})`, parts.join(', ')]);
  }
  if (hostFailures !== null) facts.push(['Host failures', formatNumber(hostFailures)]);
  if (migrations !== null) facts.push(['VM migrations', formatNumber(migrations)]);
  if (energyKwh !== null) facts.push(['Energy', `${formatNumber(energyKwh)} kWh`]);
  if (carbonKg !== null) facts.push(['Carbon', `${formatNumber(carbonKg)} kg CO2`]);
  if (cost !== null) facts.push(['Cost', formatMoney(cost)]);
  return facts;
}
