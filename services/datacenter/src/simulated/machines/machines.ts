import { fits, partOf, type Resources, type Room, resources } from '@cloudtick/capacity';
import type { State } from '@cloudtick/kernel';
import { NodeRole } from '@cloudtick/protocol';
import { type Datacenter, hasMachines, LIMITS, workerGroups } from '@cloudtick/scenario';
import type { Request } from '../requests.ts';

/** A host or a VM. */
export interface Node extends Room {
  role: NodeRole;
  group: number;
  speed: number;
  capacity: Resources;
}

export const NO_HOST = -1;

/**
 * The nodes of a datacenter: its hosts, numbered in the order of the scenario, and then places for VMs.
 * With no machines at all, capacity is unlimited.
 */
export class Machines {
  readonly nodes: Node[];
  readonly hostCount: number;
  readonly isUnlimited: boolean;
  /** The VM in each place, by its id less `hostCount`. */
  private readonly guests: { vm: number; host: number }[];
  /** The capacity of one node of each group that runs tasks, and how many of them there can be. */
  private readonly shapes: Resources[];
  private readonly counts: number[];

  constructor(state: State, datacenter: Datacenter) {
    const workers = workerGroups(datacenter).filter(({ count }) => count > 0);
    this.isUnlimited = !hasMachines(datacenter);
    this.hostCount = datacenter.hosts.reduce((sum, { count }) => sum + count, 0);
    this.shapes = workers.map((group) => capacityOf(group));
    this.counts = workers.map(({ count }) => count);
    this.guests = state.keep('guests', () => []);
    this.nodes = state.keep('nodes', () => {
      const nodes: Node[] = [];
      const role = datacenter.vms.length > 0 ? NodeRole.HYPERVISOR : NodeRole.WORKER;
      for (const [group, hosts] of datacenter.hosts.entries()) {
        const { count, speed } = hosts;
        const capacity = capacityOf(hosts);
        for (let host = 0; host < count; host++) {
          nodes.push({ id: nodes.length, free: capacityOf(hosts), role, group, speed, capacity });
        }
      }
      return nodes;
    });
  }

  /** Adds a closed place for a VM. */
  addPlace(group: number, capacity: Resources): Node {
    const { nodes } = this;
    const { cpuMillis, memoryMib, gpuMillis, diskMib } = capacity;
    const free = resources(cpuMillis, memoryMib, gpuMillis, diskMib);
    nodes.push({ id: nodes.length, free, role: NodeRole.CLOSED, group, speed: 1, capacity });
    this.guests.push({ vm: -1, host: NO_HOST });
    return nodes[nodes.length - 1];
  }

  /** Which VM is in this place, and on which host; nothing if the node is a host. */
  guestOf({ id }: Node): { vm: number; host: number } | undefined {
    return id < this.hostCount ? undefined : this.guests[id - this.hostCount];
  }

  /** The node itself, or the host beneath it, or NO_HOST in a cloud. */
  hostOf(node: Node | undefined): number {
    return node === undefined ? NO_HOST : (this.guestOf(node)?.host ?? node.id);
  }

  /** Whether the request would fit on one node of an empty datacenter. */
  couldHold(request: Request): boolean {
    const { shapes } = this;
    for (let group = 0; group < shapes.length; group++) if (fits(request, shapes[group])) return true;
    return this.isUnlimited;
  }

  /** Whether it would fit if spread over all of them. */
  couldHoldSpread(request: Request): boolean {
    const usableCpu = this.shapes.reduce(
      (sum, shape, group) =>
        fits(partOf(request, Math.min(shape.cpuMillis, request.cpuMillis)), shape)
          ? sum + this.counts[group] * shape.cpuMillis
          : sum,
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

/** What a placed request holds, node by node. */
export function holdingsOf(request: Request): { node: Node; amounts: Resources }[] {
  return request.parts ?? (request.node ? [{ node: request.node, amounts: request }] : []);
}

/** `unstated` stands for memory or disk that the scenario leaves out. */
export function capacityOf(
  { cpu, memory, gpu = 0, disk }: { cpu: number; memory?: number; gpu?: number; disk?: number },
  unstated: number = LIMITS.amount,
): Resources {
  // Whole numbers that come out of floating-point arithmetic would slow every sum that they enter.
  return resources(cpu | 0, (memory ?? unstated) | 0, gpu | 0, (disk ?? unstated) | 0);
}
