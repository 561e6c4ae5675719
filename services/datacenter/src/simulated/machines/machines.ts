import { fits, partOf, type Resources, type Room, resources } from '@cloudtick/capacity';
import type { State } from '@cloudtick/kernel';
import { NodeRole } from '@cloudtick/protocol';
import { type HostGroup, LIMITS } from '@cloudtick/scenario';
import type { Request } from '../requests.ts';

export interface Node extends Room {
  role: NodeRole;
  group: number;
  speed: number;
  capacity: Resources;
  wattsPerMillicore: number;
}

/** The hosts of a datacenter, numbered in the order of the scenario. With none, capacity is unlimited. */
export class Machines {
  readonly nodes: Node[];
  readonly isUnlimited: boolean;
  /** The capacity of one host of each group. */
  private readonly shapes: Resources[];

  constructor(
    state: State,
    private readonly groups: readonly HostGroup[],
  ) {
    this.isUnlimited = groups.length === 0;
    this.shapes = groups.map(capacityOf);
    this.nodes = state.keep('nodes', () => {
      const nodes: Node[] = [];
      for (const [group, hosts] of groups.entries()) {
        const { count, speed, power, cpu } = hosts;
        const wattsPerMillicore = power && cpu > 0 ? ((power.maxWatts ?? 0) - (power.idleWatts ?? 0)) / cpu : 0;
        const capacity = this.shapes[group];
        for (let host = 0; host < count; host++) {
          nodes.push({
            id: nodes.length,
            free: capacityOf(hosts),
            role: NodeRole.WORKER,
            group,
            speed,
            capacity,
            wattsPerMillicore,
          });
        }
      }
      return nodes;
    });
  }

  /** Whether the request would fit on one host of an empty datacenter. */
  couldHold(request: Request): boolean {
    const { shapes } = this;
    for (let group = 0; group < shapes.length; group++) if (fits(request, shapes[group])) return true;
    return this.isUnlimited;
  }

  /** Whether it would fit if spread over all of them. */
  couldHoldSpread(request: Request): boolean {
    const usableCpu = this.groups.reduce(
      (sum, { count, cpu }, group) =>
        fits(partOf(request, Math.min(cpu, request.cpuMillis)), this.shapes[group]) ? sum + count * cpu : sum,
      0,
    );
    return usableCpu >= request.cpuMillis;
  }
}

/** How fast a started request runs. One that spans nodes goes at the pace of the slowest. */
export function speedOf({ node, parts }: Request): number {
  if (parts !== undefined) return parts.reduce((slowest, part) => Math.min(slowest, part.node.speed), Infinity);
  return node === undefined ? 1 : node.speed;
}

function capacityOf({ cpu, memory = LIMITS.amount, gpu, disk = LIMITS.amount }: HostGroup): Resources {
  // Whole numbers that come out of floating-point arithmetic would slow every sum that they enter.
  return resources(cpu | 0, memory | 0, gpu | 0, disk | 0);
}
