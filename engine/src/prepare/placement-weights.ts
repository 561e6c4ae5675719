import { weightedChoice } from '@cloudtick/kernel';
import { type Datacenter, workerGroups } from '@cloudtick/scenario';

/** Each datacenter's share of unrouted work: its CPU. One without limit counts as the largest of the others. */
export function capacityWeights(datacenters: readonly Datacenter[]): number[] {
  const cpus = datacenters.map((datacenter) =>
    workerGroups(datacenter).reduce((sum, { count, cpu }) => sum + count * cpu, 0),
  );
  const largest = Math.max(1, ...cpus);
  return cpus.map((cpu) => cpu || largest);
}

export function datacenterChooser(datacenters: readonly Datacenter[]): (uniform: number) => number {
  return weightedChoice(capacityWeights(datacenters));
}
