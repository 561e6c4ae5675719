import type { Tasks } from '@cloudtick/protocol';
import { LIMITS } from '@cloudtick/scenario';
import type { Workload } from '../jobs/workload.ts';
import { LoadCurve } from './load-curve.ts';

const RESOURCES = [
  { key: 'cpu', column: 'cpuMillis', unit: 1000, suffix: '' },
  { key: 'memory', column: 'memoryMib', unit: 1024, suffix: 'Gi' },
  { key: 'gpu', column: 'gpuMillis', unit: 1000, suffix: '' },
  { key: 'disk', column: 'diskMib', unit: 1024, suffix: 'Gi' },
] as const;
const BUCKETS = 4096;
/** Instances do not pack perfectly. */
const HEADROOM = 1.2;
const VMS_PER_HOST = 2;

/**
 * Hosts and VMs, as a scenario has them, for a generated workload: each VM holds its largest instance, and
 * together they hold what would run at its busiest if nothing waited for room.
 */
export function datacenterFor(workload: Workload): { hosts: object[]; vms: object[] } {
  const { tasks } = workload;
  const startMs = earliestStarts(workload);
  let lastMs = 0;
  for (let row = 0; row < tasks.count; row++) lastMs = Math.max(lastMs, startMs[row] + tasks.runtimeMs[row]);
  const vm: Record<string, string> = {};
  const host: Record<string, string> = {};
  let vms = 1;
  for (const { key, column, unit, suffix } of RESOURCES) {
    const amounts = tasks[column];
    if (!amounts) continue;
    const { largest, busiest } = peaksOf(tasks, amounts, startMs, lastMs);
    if (largest === 0 && key !== 'cpu') continue;
    let size = 1;
    while (size * unit < largest) size *= 2;
    size = Math.min(size, Math.floor(LIMITS.amount / unit / VMS_PER_HOST));
    vm[key] = `${size}${suffix}`;
    host[key] = `${VMS_PER_HOST * size}${suffix}`;
    vms = Math.max(vms, (HEADROOM * busiest) / (size * unit));
  }
  const hosts = Math.min(Math.ceil(vms / VMS_PER_HOST), LIMITS.hosts / VMS_PER_HOST);
  return { hosts: [{ count: hosts, ...host }], vms: [{ count: VMS_PER_HOST * hosts, ...vm }] };
}

/** The most that one instance asks for, and that all ask for at once. */
function peaksOf({ count, instances, runtimeMs }: Tasks, amounts: Int32Array, startMs: Float64Array, lastMs: number) {
  const curve = new LoadCurve(BUCKETS, (lastMs + 1) / BUCKETS);
  let largest = 0;
  for (let row = 0; row < count; row++) {
    largest = Math.max(largest, amounts[row]);
    curve.add(startMs[row], startMs[row] + runtimeMs[row], amounts[row] * (instances ? instances[row] : 1));
  }
  return { largest, busiest: Math.max(...curve.means()) };
}

/** Parents come before their children in a generated workload, so one pass over the edges will do. */
function earliestStarts({ tasks, dependencies }: Workload): Float64Array {
  const startMs = tasks.submitMs.slice();
  for (let edge = 0; dependencies && edge < dependencies.count; edge++) {
    const child = dependencies.child[edge];
    const parent = dependencies.parent[edge];
    startMs[child] = Math.max(startMs[child], startMs[parent] + tasks.runtimeMs[parent] + (tasks.lagMs?.[child] ?? 0));
  }
  return startMs;
}
