import type { Remarks } from '../remarks.ts';
import type { Labelled } from './series-format.ts';

/**
 * Beside each container, cAdvisor reports its pod's total, the pause container and the node's own cgroups. A sum
 * over all of them would count the same use two or three times.
 */
export function withoutCgroupTotals(all: Labelled[], { skipped }: Remarks): Labelled[] {
  // A function such as rate() drops the metric's name.
  if (!all.every(({ name }) => name === '' || name.startsWith('container_'))) return all;
  const isContainer = ({ labels }: Labelled) => !['', 'POD'].includes(labels.container ?? '');
  const podOf = ({ labels }: Labelled) => `${labels.namespace}/${labels.pod}`;
  const pods = new Set(all.filter(isContainer).map(podOf));
  const isTotal = (each: Labelled) =>
    each.labels.pod ? pods.has(podOf(each)) : pods.size > 0 && each.labels.id?.startsWith('/');
  const kept = all.filter((each) => isContainer(each) || !isTotal(each));
  skipped.add("series of a pod's or a node's total, beside its containers", all.length - kept.length);
  return kept;
}
