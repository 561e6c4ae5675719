import { CPU } from '@cloudtick/capacity';
import { RunError } from '@cloudtick/kernel';
import { Action, type Decisions, RequestKind } from '@cloudtick/protocol';
import type { Jobs } from './jobs/jobs.ts';
import { Phase } from './request-table.ts';
import type { World } from './world.ts';

/** The owner of a kind of request, told when the scheduler has placed or moved one. */
export interface Tenant {
  /** The ledger already shows where. */
  started(request: number): void;
  /** Must call `relocate`, which changes the ledger. */
  move(request: number, relocate: () => void): void;
}

/** Checks each of the scheduler's decisions against the datacenter's own books, and carries it out. */
export class DecisionApplier {
  constructor(
    private readonly world: World,
    private readonly jobs: Jobs,
    private readonly services: Tenant,
  ) {}

  apply(decisions: Decisions): void {
    this.world.exchange.answered(decisions.wakeMs);
    for (let row = 0; row < decisions.count; row++) {
      const action = decisions.action[row];
      const request = decisions.request[row];
      if (action === Action.START) this.start(request, decisions.node[row]);
      else if (action === Action.START_PART) row = this.startParts(request, decisions, row);
      else if (action === Action.MOVE) this.move(request, decisions.node[row]);
      else if (action === Action.STOP) this.stop(request);
      else if (action === Action.REJECT) this.reject(request);
      else this.refuse(request, `action ${action} is unknown`);
    }
  }

  private start(request: number, node: number): void {
    this.leaveQueue(request);
    this.take(request, node);
    this.tenantOf(request).started(request);
  }

  /** Returns the row of the last part. */
  private startParts(
    request: number,
    { count, request: requests, action, node, cpuMillis }: Decisions,
    first: number,
  ): number {
    const { ledger, machines } = this.world;
    this.leaveQueue(request);
    if (this.world.requests.rows.kind[request] !== RequestKind.SPANNING_TASK)
      this.refuse(request, 'it cannot span nodes');
    let missing = ledger.need(request, CPU);
    let row = first;
    for (; row < count && requests[row] === request && action[row] === Action.START_PART; row++) {
      const part = cpuMillis?.[row] ?? 0;
      const taken = part > 0 && machines.isWorker(node[row]) && ledger.takePart(request, node[row], part);
      if (!taken) this.refuse(request, `node ${node[row]} has no room for its part`);
      missing -= part;
    }
    if (missing !== 0) this.refuse(request, 'its parts do not add up to its cores');
    this.jobs.started(request);
    return row - 1;
  }

  private move(request: number, node: number): void {
    this.expect(request, Phase.RUNNING);
    this.tenantOf(request).move(request, () => {
      this.world.ledger.release(request);
      this.take(request, node);
    });
  }

  private stop(request: number): void {
    this.expect(request, Phase.RUNNING);
    this.expectTask(request);
    this.jobs.preempt(request);
    this.world.exchange.startsWaiting(request);
  }

  private reject(request: number): void {
    this.leaveQueue(request);
    this.expectTask(request);
    this.jobs.reject(request);
  }

  private take(request: number, node: number): void {
    const { machines, ledger } = this.world;
    if (!machines.isWorker(node) || !ledger.take(request, node))
      this.refuse(request, `node ${node} has no room for it`);
  }

  private leaveQueue(request: number): void {
    this.expect(request, Phase.WAITING);
    this.world.exchange.stopsWaiting(request);
  }

  private tenantOf(request: number): Tenant {
    return this.world.requests.rows.kind[request] === RequestKind.REPLICA ? this.services : this.jobs;
  }

  private expect(request: number, phase: number): void {
    if (this.world.requests.rows.phase[request] === phase) return;
    this.refuse(request, phase === Phase.WAITING ? 'it is not waiting' : 'it is not running');
  }

  private expectTask(request: number): void {
    if (this.tenantOf(request) !== this.jobs) this.refuse(request, 'only tasks can be stopped or rejected');
  }

  private refuse(request: number, why: string): never {
    const seconds = this.world.clock.nowMs / 1000;
    throw new RunError(`At ${seconds} s the scheduler made an impossible decision on request ${request}: ${why}.`);
  }
}
