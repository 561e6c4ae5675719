import { SECOND_MS } from '@cloudtick/kernel';
import { formatNumber, formatSeconds } from '@cloudtick/results';
import { fragmentsFormat, nodesFormat, readFragments, readNodes } from '@cloudtick/workload';
import type { Findings } from './findings.ts';

export async function inspectNodes(file: string): Promise<Findings> {
  const groups = (await readNodes(file)).map((group) => ({ ...group, mib: Number.parseFloat(group.memory) }));
  const total = (key: 'cpu' | 'mib' | 'gpu') => groups.reduce((sum, group) => sum + group.count * group[key], 0);
  const nodes = groups.reduce((sum, { count }) => sum + count, 0);
  const totals = { nodes, cores: total('cpu'), memoryMib: total('mib'), gpus: total('gpu') };
  const rows = groups.map(({ count, cpu, mib, gpu }) => [count, cpu, mib / 1024, gpu].map(formatNumber));
  return {
    format: nodesFormat.name,
    units: nodesFormat.units,
    totals,
    facts: [
      ['Nodes', formatNumber(nodes)],
      ['Cores', formatNumber(totals.cores)],
      ['Memory', `${formatNumber(totals.memoryMib / 1024)} GiB`],
      ['GPUs', formatNumber(totals.gpus)],
      ['Use', 'beside a list of pods, with --nodes'],
    ],
    sections: [{ title: 'Kinds of node', table: { head: ['Count', 'Cores', 'GiB', 'GPUs'], rows, textColumns: 0 } }],
  };
}

export async function inspectFragments(file: string): Promise<Findings> {
  const { count, byTask } = await readFragments(file);
  const durationSeconds = [...byTask.values()].reduce((sum, { durationMs }) => sum + durationMs, 0) / SECOND_MS;
  return {
    format: fragmentsFormat.name,
    units: fragmentsFormat.units,
    totals: { fragments: count, tasks: byTask.size, durationSeconds },
    facts: [
      ['Fragments', formatNumber(count)],
      ['Tasks', formatNumber(byTask.size)],
      ['Total duration', formatSeconds(durationSeconds)],
      ['Use', 'beside tasks.parquet, with --fragments'],
    ],
  };
}
