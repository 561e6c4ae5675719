import type { State } from '@cloudtick/kernel';
import type { Policy, RunSpec } from '@cloudtick/scenario';
import type * as z from 'zod';
import type { Cluster } from './cluster.ts';
import type { Node, Request } from './records.ts';

/** Decides which waiting task goes next. It acts through the `cluster`. */
export interface SchedulingPolicy {
  /** A task is ready to run. It is the policy's to start or reject. */
  enqueue(request: Request): void;
  /** Called after each batch of changes while tasks wait. */
  schedule(nowMs: number): void;
  /** A running task has ended. Its id may be given to a new one. */
  ended?(request: Request): void;
}

export interface SchedulingContext {
  cluster: Cluster;
  /** By id. */
  requests: readonly Request[];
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
  open(node: Node): void;
  /** What an open node has free has changed. */
  update(node: Node): void;
  close(node: Node): void;
  /** An open node with room for the request. */
  find(request: Request): Node | undefined;
}

export interface PlacementDefinition {
  name: string;
  description: string;
  create(): Placement;
}
