import { LIMITS } from '@cloudtick/scenario';
import type { Workload } from '../jobs/workload.ts';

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
  const bucketMs = (startMs.reduce((last, ms, row) => Math.max(last, ms + tasks.runtimeMs[row]), 0) + 1) / BUCKETS;
  const vm: Record<string, string> = {};
  const host: Record<string, string> = {};
  let vms = 1;
  for (const { key, column, unit, suffix } of RESOURCES) {
    const amounts = tasks[column];
    const largest = amounts?.reduce((most, amount) => Math.max(most, amount), key === 'cpu' ? 1 : 0);
    if (!amounts || !largest) continue;
    let size = 1;
    while (size * unit < largest) size *= 2;
    size = Math.min(size, Math.floor(LIMITS.amount / unit / VMS_PER_HOST));
    vm[key] = `${size}${suffix}`;
    host[key] = `${VMS_PER_HOST * size}${suffix}`;

    const changes = new Float64Array(BUCKETS + 1);
    const change = (timeMs: number, amount: number) => {
      const bucket = Math.floor(timeMs / bucketMs);
      const late = timeMs / bucketMs - bucket;
      changes[bucket] += amount * (1 - late);
      changes[bucket + 1] += amount * late;
    };
    for (let row = 0; row < tasks.count; row++) {
      const amount = amounts[row] * (tasks.instances?.[row] ?? 1);
      change(startMs[row], amount);
      change(startMs[row] + tasks.runtimeMs[row], -amount);
    }
    let inUse = 0;
    for (const step of changes) {
      inUse += step;
      vms = Math.max(vms, (HEADROOM * inUse) / (size * unit));
    }
  }
  const hosts = Math.min(Math.ceil(vms / VMS_PER_HOST), LIMITS.hosts / VMS_PER_HOST);
  return { hosts: [{ count: hosts, ...host }], vms: [{ count: VMS_PER_HOST * hosts, ...vm }] };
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
