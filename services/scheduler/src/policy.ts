import type { State } from '@cloudtick/kernel';
import type { Policy, RunSpec } from '@cloudtick/scenario';
import type * as z from 'zod';
import type { Cluster } from './cluster.ts';
import type { QosInputs } from './qos/inputs.ts';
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
  /** Present if the scenario has a `qos` block, or the policy `usesQos`. */
  qos: QosInputs | undefined;
}

export interface SchedulerDefinition<Params extends z.ZodObject = z.ZodObject> extends Policy<Params> {
  /** Its own, in place of the scenario's. */
  placement?: PlacementDefinition;
  /** Whether it matches tasks to nodes by quality of service. */
  usesQos?: boolean;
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
  /** `state` is for what cannot be rebuilt from the nodes. */
  create(state: State): Placement;
}

export function definePlacement(definition: PlacementDefinition): PlacementDefinition {
  return definition;
}

/** Is told what happens to worker nodes and to tasks, whoever caused it. */
export interface Watcher extends Partial<Omit<Placement, 'find'>> {
  /** The task has its room. After a move, `from` is where it was. */
  started?(request: Request, from?: Node): void;
  /** The task is about to give up its room: it has ended, or is being stopped or moved. */
  leaving?(request: Request): void;
  stopped?(request: Request): void;
  rejected?(request: Request): void;
}
