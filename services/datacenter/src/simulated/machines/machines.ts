import {
  capacityOf,
  copyOf,
  couldHold,
  type Part,
  type Resources,
  type Room,
  type Shape,
  workerShapes,
} from '@cloudtick/capacity';
import type { State } from '@cloudtick/kernel';
import { NodeRole, RequestKind } from '@cloudtick/protocol';
import { type Datacenter, hasMachines } from '@cloudtick/scenario';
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
  private readonly shapes: Shape[];

  constructor(state: State, datacenter: Datacenter) {
    this.isUnlimited = !hasMachines(datacenter);
    this.hostCount = datacenter.hosts.reduce((sum, { count }) => sum + count, 0);
    this.shapes = workerShapes(datacenter);
    this.guests = state.keep('guests', () => []);
    this.nodes = state.keep('nodes', () => {
      const nodes: Node[] = [];
      const role = datacenter.vms.length > 0 ? NodeRole.HYPERVISOR : NodeRole.WORKER;
      for (const [group, hosts] of datacenter.hosts.entries()) {
        const { count, speed } = hosts;
        const capacity = capacityOf(hosts);
        for (let host = 0; host < count; host++) {
          nodes.push(newNode(nodes.length, role, group, speed, capacity));
        }
      }
      return nodes;
    });
  }

  /** Adds a closed place for a VM. */
  addPlace(group: number, capacity: Resources): Node {
    const { nodes } = this;
    nodes.push(newNode(nodes.length, NodeRole.CLOSED, group, 1, capacity));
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

  /** Whether the request would fit in an empty datacenter. */
  readonly couldHold = (request: Request): boolean =>
    this.isUnlimited || couldHold(this.shapes, request, request.kind === RequestKind.SPANNING_TASK);
}

/** Its fields are in another order than the scheduler's, so that V8 does not box a whole speed as it must those. */
function newNode(id: number, role: NodeRole, group: number, speed: number, capacity: Resources): Node {
  return { capacity, id, role, group, speed, free: copyOf(capacity) };
}

/** How fast a started request runs. One that spans nodes goes at the pace of the slowest. */
export function speedOf({ node, parts }: Request): number {
  if (parts !== undefined) return slowestOf(parts);
  return node === undefined ? 1 : node.speed;
}

function slowestOf(parts: Part<Node>[]): number {
  return parts.reduce((slowest, part) => Math.min(slowest, part.node.speed), Infinity);
}

/** What a placed request holds, node by node. */
export function holdingsOf(request: Request): { node: Node; amounts: Resources }[] {
  return request.parts ?? (request.node ? [{ node: request.node, amounts: request }] : []);
}
