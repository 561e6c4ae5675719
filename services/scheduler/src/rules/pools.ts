import { couldHold, type Shape, workerShapes } from '@cloudtick/capacity';
import type { State } from '@cloudtick/kernel';
import { RequestKind } from '@cloudtick/protocol';
import { type Datacenter, nodeGroups, type SchedulerRules } from '@cloudtick/scenario';
import type { Cluster } from '../cluster.ts';
import type { Placement, PlacementDefinition, SchedulingPolicy } from '../policy.ts';
import { isTask, type Node, type Request } from '../records.ts';

type Rules = NonNullable<SchedulerRules['pools']>;

/** A placement for each pool and one for the nodes in none. A request tries them in the order of its affinity. */
export class Pools implements Placement {
  private readonly placements: Placement[];
  private readonly shapes: Shape[];
  private readonly poolOfGroup: number[];
  /** The pools that each job type may use, the preferred first; and those for all other work. */
  private readonly choicesOfType: number[][];
  private readonly defaultChoices: number[];

  constructor(rules: Rules, datacenter: Datacenter, jobTypes: string[], placement: PlacementDefinition, state: State) {
    const common = rules.length;
    this.placements = Array.from({ length: common + 1 }, (_, pool) => placement.create(state.part(pool)));
    this.shapes = workerShapes(datacenter);
    this.poolOfGroup = nodeGroups(datacenter).map(({ name = '' }) => {
      const pool = rules.findIndex(({ groups }) => groups.includes(name));
      return pool < 0 ? common : pool;
    });
    this.defaultChoices = [common, ...[...rules.keys()].filter((pool) => !rules[pool].exclusive)];
    this.choicesOfType = jobTypes.map((type) => {
      const own = [...rules.keys()].filter((pool) => rules[pool].jobTypes.includes(type));
      const isConfined = own.some((pool) => rules[pool].affinity === 'require');
      return isConfined ? own : [...new Set([...own, ...this.defaultChoices])];
    });
  }

  allows(request: Request, group: number): boolean {
    return this.choicesOf(request).includes(this.poolOfGroup[group]);
  }

  /** Whether the task would fit if the pools that it may use were empty. */
  couldHold(request: Request): boolean {
    const shapes = this.shapes.filter(({ group }) => this.allows(request, group));
    return couldHold(shapes, request, request.kind === RequestKind.SPANNING_TASK);
  }

  open(node: Node): void {
    this.placementOf(node).open(node);
  }

  update(node: Node): void {
    this.placementOf(node).update(node);
  }

  close(node: Node): void {
    this.placementOf(node).close(node);
  }

  find(request: Request): Node | undefined {
    for (const pool of this.choicesOf(request)) {
      const node = this.placements[pool].find(request);
      if (node) return node;
    }
    return undefined;
  }

  private choicesOf(request: Request): number[] {
    return (isTask(request) && this.choicesOfType[request.tags.jobType]) || this.defaultChoices;
  }

  private placementOf({ group }: Node): Placement {
    return this.placements[this.poolOfGroup[group]];
  }
}

/** Rejects a task that none of its pools could ever hold, so that it blocks nobody. */
export function withinPools(policy: SchedulingPolicy, pools: Pools, cluster: Cluster): SchedulingPolicy {
  return {
    enqueue: (request) => (pools.couldHold(request) ? policy.enqueue(request) : cluster.reject(request)),
    schedule: (nowMs) => policy.schedule(nowMs),
    ended: (request) => policy.ended?.(request),
  };
}
