import type { Ledger } from '@cloudtick/capacity';
import { reserve, type State } from '@cloudtick/kernel';
import { copyTags, noTags, type RequestKind } from '@cloudtick/protocol';

export const Phase = {
  FREE: 0,
  /** Known to the datacenter alone: it waits for its parents. */
  HELD: 1,
  /** The scheduler's to place. */
  WAITING: 2,
  RUNNING: 3,
} as const;

/** Every live request, by id. Ids are used again, so the table grows with live work and not with time. */
export class RequestTable {
  readonly rows;

  constructor(
    state: State,
    private readonly ledger: Ledger,
  ) {
    this.rows = state.keep('rows', () => ({
      count: 0,
      freeCount: 0,
      freeIds: new Int32Array(0),
      kind: new Uint8Array(0),
      phase: new Uint8Array(0),
      /** A task's row in the workload, or a replica's target. */
      owner: new Int32Array(0),
      instance: new Int32Array(0),
      submitMs: new Float64Array(0),
      runtimeMs: new Float64Array(0),
      estimateMs: new Float64Array(0),
      firstStartMs: new Float64Array(0),
      startMs: new Float64Array(0),
      endMs: new Float64Array(0),
      ...noTags(),
    }));
  }

  /** The id of a new request. Its needs are still to be entered in the ledger. */
  open(kind: RequestKind, owner: number, submitMs: number): number {
    const { rows } = this;
    const request = rows.freeCount > 0 ? rows.freeIds[--rows.freeCount] : rows.count++;
    if (request === rows.kind.length) reserve(rows, request + 1);
    rows.kind[request] = kind;
    rows.phase[request] = Phase.HELD;
    rows.owner[request] = owner;
    rows.instance[request] = 0;
    rows.submitMs[request] = submitMs;
    rows.firstStartMs[request] = Number.NaN;
    return request;
  }

  /** Another instance of the task that `original` is an instance of. */
  openSibling(original: number, instance: number): number {
    const { rows } = this;
    const request = this.open(rows.kind[original] as RequestKind, rows.owner[original], rows.submitMs[original]);
    rows.instance[request] = instance;
    rows.runtimeMs[request] = rows.runtimeMs[original];
    rows.estimateMs[request] = rows.estimateMs[original];
    copyTags(rows, original, rows, request, rows.kind.length);
    this.ledger.copyRequest(request, original);
    return request;
  }

  close(request: number): void {
    const { rows } = this;
    rows.phase[request] = Phase.FREE;
    rows.freeIds[rows.freeCount++] = request;
  }
}
