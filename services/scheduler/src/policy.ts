import type { Ledger } from '@cloudtick/capacity';
import type { State } from '@cloudtick/kernel';
import type { Policy, RunSpec } from '@cloudtick/scenario';
import type * as z from 'zod';
import type { Cluster } from './cluster.ts';
import type { RequestBook } from './request-book.ts';

/** Decides which waiting task goes next. It acts through the `cluster`. */
export interface SchedulingPolicy {
  /** A task is ready to run. It is the policy's to start or reject. */
  enqueue(request: number): void;
  /** Called after each batch of changes while tasks wait. */
  schedule(nowMs: number): void;
  /** A running task has ended. Its id may be given to a new one. */
  ended?(request: number): void;
}

export interface SchedulingContext {
  cluster: Cluster;
  requests: RequestBook;
  /** Where to keep whatever must outlive a restart. */
  state: State;
  spec: RunSpec;
  shard: number;
}

export interface SchedulerDefinition<Params extends z.ZodObject = z.ZodObject> extends Policy<Params> {
  create(params: z.output<Params>, context: SchedulingContext): SchedulingPolicy;
}

export function defineScheduler<Params extends z.ZodObject>(
  definition: SchedulerDefinition<Params>,
): SchedulerDefinition<Params> {
  return definition;
}

/** Chooses a node. It keeps an index of the open nodes, which is rebuilt after a restart. */
export interface Placement {
  /** The node is open, and what it has free may have changed. */
  update(node: number): void;
  close(node: number): void;
  /** An open node with room for the request, or NOWHERE. */
  find(request: number): number;
}

export interface PlacementDefinition {
  name: string;
  description: string;
  create(ledger: Ledger): Placement;
}
