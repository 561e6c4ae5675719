import { release, take, takePart } from '@cloudtick/capacity';
import { RunError } from '@cloudtick/kernel';
import { Action, type Decisions, NodeRole, RequestKind } from '@cloudtick/protocol';
import type { Jobs } from './jobs/jobs.ts';
import type { Node } from './machines/machines.ts';
import { isTask, Phase, type Request } from './requests.ts';
import type { World } from './world.ts';

/** The owner of a kind of request, told when the scheduler has placed or moved one. */
export interface Tenant {
  /** The request already shows where. */
  started(request: Request): void;
  /** Must call `relocate`, which changes the request's node. */
  move(request: Request, relocate: () => void): void;
  /** Its node is going away. The tenant gives up the room, and asks for more if it still wants any. */
  evict(request: Request): void;
}

/** Checks each of the scheduler's decisions against the datacenter's own books, and carries it out. */
export class DecisionApplier {
  constructor(
    private readonly world: World,
    private readonly jobs: Jobs,
    private readonly services: Tenant,
    private readonly vms: Tenant | undefined,
  ) {}

  readonly apply = (decisions: Decisions): void => {
    const { count, action, node } = decisions;
    this.world.exchange.answered(decisions.wakeMs);
    for (let row = 0; row < count; row++) {
      const request = this.world.requests.byId[decisions.request[row]];
      if (request === undefined)
        throw new RunError(`The scheduler decided on the unknown request ${decisions.request[row]}.`);
      if (action[row] === Action.START) this.start(request, node[row]);
      else if (action[row] === Action.START_PART) row = this.startParts(request, decisions, row);
      else if (action[row] === Action.MOVE) this.move(request, node[row]);
      else if (action[row] === Action.STOP) this.stop(request);
      else if (action[row] === Action.REJECT) this.reject(request);
      else this.refuse(request, `action ${action[row]} is unknown`);
    }
  };

  private readonly start = (request: Request, node: number): void => {
    this.leaveQueue(request);
    this.take(request, node);
    if (isTask(request)) this.jobs.started(request);
    else this.tenantOf(request).started(request);
  };

  /** Returns the row of the last part. */
  private startParts(
    request: Request,
    { count, request: requests, action, node, cpuMillis }: Decisions,
    first: number,
  ): number {
    this.leaveQueue(request);
    if (request.kind !== RequestKind.SPANNING_TASK) this.refuse(request, 'it cannot span nodes');
    let missing = request.cpuMillis;
    let row = first;
    for (; row < count && requests[row] === request.id && action[row] === Action.START_PART; row++) {
      const part = cpuMillis?.[row] ?? 0;
      const taken = part > 0 && takePart(request, this.openNode(request, node[row]), part);
      if (!taken) this.refuseNode(request, node[row], 'has no room for its part');
      missing -= part;
    }
    if (missing !== 0) this.refuse(request, 'its parts do not add up to its cores');
    this.jobs.started(request);
    return row - 1;
  }

  private move(request: Request, node: number): void {
    this.expectRunning(request);
    if (request.kind === RequestKind.VM && !this.world.datacenter.migration)
      this.refuse(request, 'VMs move only in a datacenter that has "migration"');
    this.tenantOf(request).move(request, () => {
      release(request);
      this.take(request, node);
    });
  }

  private stop(request: Request): void {
    this.expectRunning(request);
    this.expectTask(request);
    this.jobs.preempt(request);
    this.world.exchange.startsWaiting(request);
  }

  private reject(request: Request): void {
    this.leaveQueue(request);
    this.expectTask(request);
    this.jobs.reject(request);
  }

  private take(request: Request, node: number): void {
    if (!take(request, this.openNode(request, node))) this.refuseNode(request, node, 'has no room for it');
  }

  private openNode(request: Request, id: number): Node {
    const node = this.world.machines.nodes[id];
    const role = request.kind === RequestKind.VM ? NodeRole.HYPERVISOR : NodeRole.WORKER;
    return node !== undefined && node.role === role ? node : this.refuseNode(request, id, 'does not take it');
  }

  private leaveQueue(request: Request): void {
    if (request.phase !== Phase.WAITING) this.refuse(request, 'it is not waiting');
    this.world.exchange.stopsWaiting(request);
  }

  private tenantOf(request: Request): Tenant {
    if (isTask(request)) return this.jobs;
    return request.kind === RequestKind.REPLICA ? this.services : (this.vms as Tenant);
  }

  private expectRunning(request: Request): void {
    if (request.phase !== Phase.RUNNING) this.refuse(request, 'it is not running');
  }

  private expectTask(request: Request): void {
    if (!isTask(request)) this.refuse(request, 'only tasks can be stopped or rejected');
  }

  private refuseNode(request: Request, node: number, why: string): never {
    this.refuse(request, `node ${node} ${why}`);
  }

  private refuse(request: Request, why: string): never {
    const seconds = this.world.clock.nowMs / 1000;
    throw new RunError(`At ${seconds} s the scheduler made an impossible decision on request ${request.id}: ${why}.`);
  }
}
