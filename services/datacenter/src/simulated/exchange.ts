import { type Ledger, storeVector } from '@cloudtick/capacity';
import { NEVER, removeRow, reserve, type State } from '@cloudtick/kernel';
import { type Changes, copyTags, type Nodes, noTags, RequestKind } from '@cloudtick/protocol';
import { Phase, type RequestTable } from './request-table.ts';

/** Gathers what the scheduler has yet to hear, and knows when it is worth asking for decisions. */
export class Exchange {
  readonly changes: Changes;
  private readonly status;

  constructor(
    state: State,
    private readonly requests: RequestTable,
    private readonly ledger: Ledger,
    private readonly intervalMs: number | undefined,
  ) {
    this.changes = state.keep('changes', noChanges);
    this.status = state.keep('status', () => ({
      waitingTasks: 0,
      waitingOthers: 0,
      /** Whether anything has changed since tasks were last scheduled. */
      tasksStale: false,
      lastScheduledMs: -1,
      wakeMs: NEVER,
    }));
  }

  get waitingTasks(): number {
    return this.status.waitingTasks;
  }

  submit(request: number): void {
    const { submitted } = this.changes;
    const { rows } = this.requests;
    const row = submitted.count++;
    if (row === submitted.id.length) reserve(submitted, row + 1);
    submitted.id[row] = request;
    submitted.kind[row] = rows.kind[request];
    submitted.submitMs[row] = rows.submitMs[request];
    submitted.estimateMs[row] = rows.estimateMs[request];
    storeVector(this.ledger.books.needs, request, submitted, row);
    copyTags(rows, request, submitted, row, submitted.id.length);
    this.startsWaiting(request);
    this.status.tasksStale = true;
  }

  /** A placed request has given up its room. */
  ended(request: number): void {
    const { ended } = this.changes;
    if (ended.count === ended.id.length) reserve(ended, ended.count + 1);
    ended.id[ended.count++] = request;
    this.status.tasksStale = true;
  }

  /** A replica or VM that still waits is no longer wanted. */
  withdraw(request: number): void {
    const { submitted } = this.changes;
    const unsent = submitted.id.subarray(0, submitted.count).lastIndexOf(request);
    if (unsent >= 0) removeRow(submitted, unsent);
    else this.ended(request);
    this.stopsWaiting(request);
  }

  announce(nodes: Nodes): void {
    this.changes.nodes = nodes;
    this.status.tasksStale = true;
  }

  startsWaiting(request: number): void {
    this.requests.rows.phase[request] = Phase.WAITING;
    this.countWaiting(request, 1);
  }

  stopsWaiting(request: number): void {
    this.countWaiting(request, -1);
  }

  /** When a decision is next possible, if nothing else happens first. */
  dueMs(nowMs: number): number {
    const { ended, nodes, submitted } = this.changes;
    const mayPlaceOthers = this.status.waitingOthers > 0 && (ended.count + submitted.count > 0 || nodes);
    return mayPlaceOthers ? nowMs : this.tasksDueMs(nowMs);
  }

  /** Completes the batch for sending. */
  open(nowMs: number): void {
    const { changes, status } = this;
    changes.nowMs = nowMs;
    changes.scheduleTasks = this.tasksDueMs(nowMs) === nowMs;
    if (!changes.scheduleTasks) return;
    status.tasksStale = false;
    status.lastScheduledMs = nowMs;
  }

  /** Starts a new batch, once the scheduler has answered the last. */
  answered(wakeMs: number): void {
    const { changes } = this;
    if (changes.scheduleTasks) this.status.wakeMs = wakeMs > changes.nowMs ? Math.ceil(wakeMs) : NEVER;
    changes.ended.count = 0;
    changes.submitted.count = 0;
    changes.nodes = undefined;
  }

  private tasksDueMs(nowMs: number): number {
    const { status, intervalMs } = this;
    if (status.waitingTasks === 0) return NEVER;
    const wantedMs = status.tasksStale ? nowMs : status.wakeMs;
    if (intervalMs === undefined) return wantedMs;
    return Math.ceil(Math.max(wantedMs, status.lastScheduledMs + 1) / intervalMs) * intervalMs;
  }

  private countWaiting(request: number, change: number): void {
    if (this.requests.rows.kind[request] <= RequestKind.SPANNING_TASK) this.status.waitingTasks += change;
    else this.status.waitingOthers += change;
  }
}

function noChanges(): Changes {
  return {
    nowMs: 0,
    ended: { count: 0, id: new Int32Array(0) },
    nodes: undefined,
    submitted: {
      count: 0,
      id: new Int32Array(0),
      kind: new Int32Array(0),
      submitMs: new Float64Array(0),
      estimateMs: new Float64Array(0),
      cpuMillis: new Int32Array(0),
      memoryMib: undefined,
      gpuMillis: undefined,
      diskMib: undefined,
      ...noTags(),
    },
    scheduleTasks: false,
  };
}
