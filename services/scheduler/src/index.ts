import { bestFit } from './placements/best-fit.ts';
import { firstFit } from './placements/first-fit.ts';
import { nextFit } from './placements/next-fit.ts';
import { worstFit } from './placements/worst-fit.ts';
import { drf } from './policies/drf.ts';
import { easy } from './policies/easy.ts';
import { fifo } from './policies/fifo.ts';
import { heft } from './policies/heft.ts';
import { minMin } from './policies/min-min.ts';
import { priority } from './policies/priority.ts';
import { qddn } from './policies/qddn.ts';
import { resourceAware } from './policies/resource-aware.ts';
import { roundRobin } from './policies/round-robin.ts';
import { sCsrsa } from './policies/s-csrsa.ts';
import { sjf } from './policies/sjf.ts';
import type { PlacementDefinition, SchedulerDefinition } from './policy.ts';

export const schedulers: readonly SchedulerDefinition[] = [
  fifo,
  roundRobin,
  sjf,
  minMin,
  heft,
  easy,
  drf,
  priority,
  resourceAware,
  sCsrsa,
  qddn,
];
export const placements: readonly PlacementDefinition[] = [firstFit, bestFit, worstFit, nextFit];

export type { Cluster } from './cluster.ts';
export * from './policy.ts';
export type { Node, Request } from './records.ts';
export * from './scheduler.ts';
