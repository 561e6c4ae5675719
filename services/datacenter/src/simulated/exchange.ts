import { writeResources } from '@cloudtick/capacity';
import { NEVER, removeRow, reserve, type State } from '@cloudtick/kernel';
import { type Changes, type Nodes, writeTags } from '@cloudtick/protocol';
import type { Node } from './machines/machines.ts';
import { isTask, Phase, type Request } from './requests.ts';

/** Enough for most batches. V8 reaches a column faster for as long as it has never been replaced. */
const ROWS = 256;

/** Gathers what the scheduler has yet to hear, and knows when it is worth asking for decisions. */
export class Exchange {
  readonly changes: Changes;
  private readonly status;

  constructor(
    state: State,
    private readonly intervalMs: number | undefined,
    /** Whether the scheduler must hear of each end at once, even with nothing to decide. */
    private readonly reportsEnds: boolean,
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

  readonly submit = (request: Request): void => {
    const { submitted } = this.changes;
    const row = submitted.count++;
    if (row === submitted.id.length) reserve(submitted, row + 1);
    submitted.id[row] = request.id;
    submitted.kind[row] = request.kind;
    submitted.submitMs[row] = request.submitMs;
    submitted.estimateMs[row] = request.estimateMs;
    writeResources(request, submitted, row);
    if (request.tags !== undefined) writeTags(request.tags, submitted, row, submitted.id.length);
    else if (submitted.isRetry !== undefined) submitted.isRetry[row] = 0;
    this.startsWaiting(request);
    this.status.tasksStale = true;
  };

  /** A placed request has given up its room. */
  ended(request: Request): void {
    const { ended } = this.changes;
    if (ended.count === ended.id.length) reserve(ended, ended.count + 1);
    ended.id[ended.count++] = request.id;
    this.status.tasksStale = true;
  }

  /** A replica or VM that still waits is no longer wanted. */
  withdraw(request: Request): void {
    const { submitted } = this.changes;
    const unsent = submitted.id.subarray(0, submitted.count).lastIndexOf(request.id);
    if (unsent >= 0) removeRow(submitted, unsent);
    else this.ended(request);
    this.stopsWaiting(request);
  }

  /** A node is new, or its role has changed. */
  announce(node: Node): void {
    this.changes.nodes ??= noNodes();
    const { nodes } = this.changes;
    const row = nodes.count++;
    if (row === nodes.id.length) reserve(nodes, row + 1);
    nodes.id[row] = node.id;
    nodes.role[row] = node.role;
    nodes.group[row] = node.group;
    nodes.speed[row] = node.speed;
    writeResources(node.capacity, nodes, row);
    this.status.tasksStale = true;
  }

  startsWaiting(request: Request): void {
    request.phase = Phase.WAITING;
    this.countWaiting(request, 1);
  }

  stopsWaiting(request: Request): void {
    this.countWaiting(request, -1);
  }

  /** When a decision is next possible, if nothing else happens first. */
  dueMs(nowMs: number): number {
    const { ended, nodes, submitted } = this.changes;
    const mayPlaceOthers = this.status.waitingOthers > 0 && (ended.count + submitted.count > 0 || nodes);
    return mayPlaceOthers || (this.reportsEnds && ended.count > 0) ? nowMs : this.tasksDueMs(nowMs);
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

  private countWaiting(request: Request, change: number): void {
    if (isTask(request)) this.status.waitingTasks += change;
    else this.status.waitingOthers += change;
  }
}

function noChanges(): Changes {
  return {
    nowMs: 0,
    ended: { count: 0, id: new Int32Array(ROWS) },
    nodes: undefined,
    submitted: {
      count: 0,
      id: new Int32Array(ROWS),
      kind: new Int32Array(ROWS),
      submitMs: new Float64Array(ROWS),
      estimateMs: new Float64Array(ROWS),
      cpuMillis: new Int32Array(ROWS),
      memoryMib: undefined,
      gpuMillis: undefined,
      diskMib: undefined,
      priority: undefined,
      user: undefined,
      jobType: undefined,
      pathMs: undefined,
      qos: [],
      isRetry: undefined,
    },
    scheduleTasks: false,
  };
}

function noNodes(): Nodes {
  const ints = () => new Int32Array(0);
  return {
    count: 0,
    id: ints(),
    role: ints(),
    group: ints(),
    speed: new Float64Array(0),
    cpuMillis: ints(),
    memoryMib: ints(),
    gpuMillis: ints(),
    diskMib: ints(),
  };
}
