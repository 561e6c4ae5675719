import { NEVER } from '@cloudtick/kernel';
import type { NodeView } from '@cloudtick/protocol/pools';
import { duration, period, share } from '@cloudtick/scenario';
import { NODE_AWARE_SCALER } from '@cloudtick/scenario/vms';
import * as z from 'zod';
import { type Packing, packCluster } from '../packing.ts';
import { defineScaler } from '../policy.ts';

/** Each pool's copy of the policy sees the whole datacenter and makes the same plan, and carries out its own part. */
export const clusterAutoscaler = defineScaler({
  name: NODE_AWARE_SCALER,
  description:
    "Kubernetes' Cluster Autoscaler, for VM pools: adds the VMs that waiting work needs, and removes those that stay little used.",
  params: z.strictObject({
    scanInterval: period.prefault('10s').describe('How often it looks.'),
    utilisationThreshold: share
      .default(0.5)
      .describe('A VM may go while the CPU and memory requested on it, or its GPUs if it has any, are under this.'),
    unneededTime: duration.prefault('10m').describe('How long that must last before it is removed.'),
    delayAfterAdd: duration.prefault('10m').describe('No VM is removed for this long after one is added.'),
    evictTasks: z
      .boolean()
      .default(false)
      .describe('Whether a VM may go while tasks run on it. By default only replicas are moved.'),
  }),
  create(params, { index, state }) {
    const memory = state.keep('memory', () => ({
      removeFromMs: 0,
      /** By VM. */
      unneededSinceMs: new Map<number, number>(),
    }));
    let seen: { version: number; packing: Packing } | undefined;
    const pack = (view: NodeView) => {
      if (seen?.version !== view.version) seen = { version: view.version, packing: packCluster(view, params) };
      return seen.packing;
    };
    return {
      periodMs: params.scanInterval,
      decide({ nowMs, replicas, nodes }) {
        if (!nodes) return { replicas, reason: 'there are no nodes to see' };
        const { additions, unneeded, unschedulable } = pack(nodes);
        const since = new Map(unneeded.map(({ id }) => [id, memory.unneededSinceMs.get(id) ?? nowMs]));
        memory.unneededSinceMs = since;
        if (additions.size > 0) {
          memory.removeFromMs = nowMs + params.delayAfterAdd;
          const added = additions.get(index) ?? 0;
          const reason = added > 0 ? 'waiting work fits on no VM' : 'another pool wastes less on the waiting work';
          return { replicas: replicas + added, reason, inputs: { unschedulable } };
        }
        const own = unneeded.filter(({ target }) => target === index);
        const inputs = { unschedulable, unneeded: own.length };
        if (own.length === 0) {
          const reason = unschedulable > 0 ? 'no pool can grow to hold the waiting work' : 'every VM is needed';
          return { replicas, reason, inputs };
        }
        if (nowMs < memory.removeFromMs) return { replicas, reason: 'too soon after an addition', inputs };
        const vms = own.map(({ id }) => id).filter((id) => nowMs - (since.get(id) ?? NEVER) >= params.unneededTime);
        if (vms.length === 0) return { replicas, reason: 'not yet unneeded for long enough', inputs };
        return { replicas: replicas - vms.length, reason: 'unneeded for long enough', inputs, vms };
      },
    };
  },
});
