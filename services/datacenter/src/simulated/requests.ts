import type { Claim } from '@cloudtick/capacity';
import { NOT_YET, type State, unboxed } from '@cloudtick/kernel';
import { RequestKind, type Tags } from '@cloudtick/protocol';
import type { Node } from './machines/machines.ts';

export enum Phase {
  FREE,
  /** Known to the datacenter alone: it waits for its parents. */
  HELD,
  /** The scheduler's to place. */
  WAITING,
  RUNNING,
  /** Its parents have ended, and it waits out the lag after them. */
  LAGGING,
}

/** Something that needs room: an instance of a task, a replica or a VM. */
export interface Request extends Claim<Node> {
  id: number;
  kind: RequestKind;
  phase: Phase;
  /** A task's row in the workload, a replica's target, or a VM's pool. */
  owner: number;
  instance: number;
  tags: Tags | undefined;
  submitMs: number;
  runtimeMs: number;
  estimateMs: number;
  /** NOT_YET before that. */
  firstStartMs: number;
  endMs: number;
}

/**
 * Every live request, by id. A request is touched whole and at random, so it is one record rather
 * than a row of columns. Records are used again, so memory follows live work and not time.
 */
export class Requests {
  readonly byId: Request[];
  /** The ids of closed requests, the latest last. */
  private readonly spare;

  constructor(state: State) {
    this.byId = state.keep('byId', (): Request[] => []);
    this.spare = state.keep('spare', () => ({ count: 0, ids: [] as number[] }));
  }

  /** A new request. Its resources, run time and estimate are the caller's to fill in. */
  open(kind: RequestKind, owner: number, submitMs: number): Request {
    const { spare } = this;
    const request = spare.count > 0 ? this.byId[spare.ids[--spare.count]] : this.allocate();
    request.kind = kind;
    request.phase = Phase.HELD;
    request.owner = owner;
    request.instance = 0;
    request.tags = undefined;
    request.submitMs = unboxed(submitMs);
    request.firstStartMs = NOT_YET;
    return request;
  }

  /** Another instance of the task that `original` is an instance of. */
  openSibling(original: Request, instance: number): Request {
    const request = this.open(original.kind, original.owner, original.submitMs);
    request.cpuMillis = original.cpuMillis;
    request.memoryMib = original.memoryMib;
    request.gpuMillis = original.gpuMillis;
    request.diskMib = original.diskMib;
    request.instance = instance;
    request.tags = original.tags;
    request.runtimeMs = original.runtimeMs;
    request.estimateMs = original.estimateMs;
    return request;
  }

  close(request: Request): void {
    request.phase = Phase.FREE;
    this.spare.ids[this.spare.count++] = request.id;
  }

  private allocate(): Request {
    const request: Request = {
      cpuMillis: 0,
      memoryMib: 0,
      gpuMillis: 0,
      diskMib: 0,
      node: undefined,
      parts: undefined,
      phase: Phase.FREE,
      owner: 0,
      instance: 0,
      tags: undefined,
      kind: RequestKind.TASK,
      submitMs: 0,
      runtimeMs: 0,
      estimateMs: 0,
      firstStartMs: NOT_YET,
      endMs: NOT_YET,
      id: this.byId.length,
    };
    this.byId.push(request);
    this.spare.ids.push(0);
    return request;
  }
}

export function isTask({ kind }: Request): boolean {
  return kind <= RequestKind.SPANNING_TASK;
}

/** The id of the request's node, or -1 where it has none. */
export function nodeIdOf({ node }: Request): number {
  return node === undefined ? -1 : node.id;
}
