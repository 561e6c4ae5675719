import { type Datacenter, workerGroups } from '@cloudtick/scenario';

/** Each datacenter's share of unrouted work: its CPU. One without limit counts as the largest of the others. */
export function capacityWeights(datacenters: readonly Datacenter[]): number[] {
  const cpus = datacenters.map((datacenter) =>
    workerGroups(datacenter).reduce((sum, { count, cpu }) => sum + count * cpu, 0),
  );
  const largest = Math.max(1, ...cpus);
  return cpus.map((cpu) => cpu || largest);
}

/** Turns a uniform draw into an index, with these odds. */
export function weightedChoice(weights: readonly number[]): (uniform: number) => number {
  let total = 0;
  const upTo = weights.map((weight) => {
    total += weight;
    return total;
  });
  return (uniform) => {
    let low = 0;
    for (let high = upTo.length - 1; low < high; ) {
      const middle = (low + high) >> 1;
      if (uniform * total < upTo[middle]) high = middle;
      else low = middle + 1;
    }
    return low;
  };
}

export function datacenterChooser(datacenters: readonly Datacenter[]): (uniform: number) => number {
  return weightedChoice(capacityWeights(datacenters));
}
