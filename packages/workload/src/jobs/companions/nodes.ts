import { InputError } from '@cloudtick/kernel';
import { LIMITS } from '@cloudtick/scenario';
import type { Format } from '../../source.ts';
import { openTable } from '../../tables/table.ts';

/** The node lists of Alibaba's cluster-trace-gpu-v2023. */
export const nodes: Format = {
  name: 'alibaba-gpu-nodes',
  units: 'thousandths of a core, MiB and GPUs',
  recognises: ({ table }) => table.has('sn', 'cpu_milli'),
};

/** Equal nodes, as a scenario's `hosts` writes them. */
export type NodeGroup = { count: number; cpu: number; memory: `${number}Mi`; gpu: number };

export async function readNodes(path: string): Promise<NodeGroup[]> {
  const table = await openTable(path);
  table.require(['cpu_milli', 'memory_mib'], 'A list of nodes has the columns cpu_milli, memory_mib and gpu.');
  const groups = new Map<string, NodeGroup>();
  const fields = { millis: table.number('cpu_milli'), mib: table.number('memory_mib'), gpus: table.number('gpu') };
  await table.each(fields, ({ millis, mib, gpus }, number) => {
    const gpu = gpus || 0;
    if (number >= LIMITS.hosts) throw new InputError(path, `is past the limit of ${LIMITS.hosts} hosts`);
    if (![millis, mib, 1000 * gpu].every((amount) => amount >= 0 && amount <= LIMITS.amount))
      throw new InputError(table.place(number), "the node's size is missing or out of range");
    const key = `${millis} ${mib} ${gpu}`;
    const group = groups.get(key) ?? { count: 0, cpu: millis / 1000, memory: `${mib}Mi`, gpu };
    group.count++;
    groups.set(key, group);
  });
  if (groups.size === 0) throw new InputError(path, 'lists no nodes');
  return [...groups.values()];
}
