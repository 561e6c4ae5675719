import * as z from 'zod';
import { qosBlock } from './qos.ts';
import { period, share } from './units.ts';

const priority = z.int().min(1);

const admission = z.strictObject({
  maxWaiting: z.int().min(1).optional().describe('Turn new tasks away while this many wait.'),
  maxBacklog: period
    .optional()
    .describe('Turn new tasks away while the waiting work would keep all cores busy for longer than this.'),
  exemptPriority: priority.optional().describe('Tasks of this priority or a higher one are always admitted.'),
});

const reservation = z.strictObject({
  priority: priority.describe('The reservation is for tasks of this priority or a higher one. 1 is the highest.'),
  share: share.describe('The share of each resource that lower priorities must leave to them.'),
});

const pool = z.strictObject({
  groups: z.array(z.string()).min(1).describe('The names of the host groups or VM pools that make up the pool.'),
  jobTypes: z.array(z.string()).min(1).describe('The job types that belong there.'),
  affinity: z
    .enum(['prefer', 'require'])
    .default('prefer')
    .describe('Whether their tasks go elsewhere when the pool is full, or wait.'),
  exclusive: z.boolean().default(false).describe('Whether all other work is kept out of the pool.'),
});

const defragment = z.strictObject({
  every: period.prefault('1m').describe('The least time between two attempts.'),
  maxMoves: z.int().min(1).default(4).describe('The most tasks that one attempt may move.'),
});

/** The keys of the scheduler block that work with every policy. */
export const schedulerRules = z.object({
  admission: admission.optional().describe('Limits on the queue.'),
  reservations: z.array(reservation).max(16).optional().describe('Capacity that is kept for high priorities.'),
  pools: z.array(pool).max(64).optional().describe('Nodes that are meant for certain job types.'),
  defragment: defragment.optional().describe('Move running tasks to make room for the task that has waited longest.'),
  qos: qosBlock.optional().describe('What tasks need and nodes offer, for QoS policies and the satisfaction report.'),
});

export type SchedulerRules = z.output<typeof schedulerRules>;
