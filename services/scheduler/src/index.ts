import { firstFit } from './placements/first-fit.ts';
import { fifo } from './policies/fifo.ts';
import type { PlacementDefinition, SchedulerDefinition } from './policy.ts';

export const schedulers: readonly SchedulerDefinition[] = [fifo];
export const placements: readonly PlacementDefinition[] = [firstFit];

export type { Cluster } from './cluster.ts';
export * from './policy.ts';
export type { Node, Request } from './records.ts';
export * from './scheduler.ts';
