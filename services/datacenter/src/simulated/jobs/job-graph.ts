import { type State, withRoom } from '@cloudtick/kernel';
import type { Tasks } from '@cloudtick/protocol';
import type { Request } from '../requests.ts';
import { FAILED, PARENT_FAILED, PARENT_LOST, type Setback, type Tally } from './tally.ts';

/** How a task ended. A fate above OPEN is 1 more than the time when it completed. */
enum Fate {
  FAILED = -2,
  LOST,
  OPEN,
}

interface LiveJob {
  submitMs: number;
  /** When its first task was free of parents, and when its first instance started; NaN until then. */
  readyMs: number;
  startMs: number;
  tasksLeft: number;
  setback?: Setback;
}

interface LiveTask {
  job: number;
  /** The request that stands for all its instances while it waits for parents. */
  request: Request;
  parentsLeft: number;
  /** How long after its last parent it may start, and when that is by those that have ended. */
  lagMs: number;
  freeMs: number;
  instancesLeft: number;
  setback?: Setback;
}

/** What the graph asks for when a task's parents have ended. */
export interface Launcher {
  /** Submits all instances, or says why none can run. */
  launch(request: Request, instances: number): Setback | undefined;
  abandon(request: Request, instances: number): void;
  /** Calls `resume` at that time. */
  holdUntil(request: Request, timeMs: number): void;
}

/** Follows jobs that have several tasks, instances or parents, and releases each task when its parents are done. */
export class JobGraph {
  private readonly graph;

  constructor(
    state: State,
    private readonly tally: Tally,
    private readonly launcher: Launcher,
  ) {
    this.graph = state.keep('graph', () => ({
      fate: new Float64Array(0),
      jobs: new Map<number, LiveJob>(),
      tasks: new Map<number, LiveTask>(),
      children: new Map<number, number[]>(),
    }));
  }

  has(task: number): boolean {
    const { tasks } = this.graph;
    return tasks.size > 0 && tasks.has(task);
  }

  /** Workload row `task`, which is row `row` of `table`, has arrived. */
  add(task: number, request: Request, table: Tasks, row: number, parents: number[], nowMs: number): void {
    const { jobs, tasks, children, fate } = this.graph;
    const job = table.job?.[row] ?? task;
    if (!jobs.has(job)) {
      const tasksLeft = table.jobTasks?.[row] ?? 1;
      jobs.set(job, { submitMs: nowMs, readyMs: Number.NaN, startMs: Number.NaN, tasksLeft, setback: undefined });
      this.tally.submitted();
    }
    const instancesLeft = table.instances?.[row] ?? 1;
    const lagMs = table.lagMs?.[row] ?? 0;
    const live: LiveTask = { job, request, parentsLeft: 0, lagMs, freeMs: 0, instancesLeft, setback: undefined };
    tasks.set(task, live);
    for (const parent of parents) {
      if (fate[parent]) inherit(live, fate[parent]);
      else {
        live.parentsLeft++;
        const siblings = children.get(parent);
        if (siblings) siblings.push(task);
        else children.set(parent, [task]);
      }
    }
    if (live.parentsLeft === 0 && !this.release(live, nowMs)) this.end(task, nowMs);
  }

  /** The task has waited out its lag. */
  resume(task: number, nowMs: number): void {
    if (!this.release(this.task(task), nowMs)) this.end(task, nowMs);
  }

  /** How many instances the request of a task that has not been launched stands for. */
  instancesOf(task: number): number {
    return this.task(task).instancesLeft;
  }

  instanceStarted(task: number, nowMs: number): void {
    const job = this.jobOf(this.task(task));
    if (!Number.isNaN(job.startMs)) return;
    job.startMs = nowMs;
    this.tally.started(nowMs - job.submitMs, job.readyMs - job.submitMs);
  }

  instanceEnded(task: number, nowMs: number, setback?: Setback): void {
    const live = this.task(task);
    live.setback ??= setback;
    if (--live.instancesLeft === 0) this.end(task, nowMs);
  }

  /** False if the task ends here without running. */
  private release(live: LiveTask, nowMs: number): boolean {
    if (live.freeMs > nowMs && !live.setback) {
      this.launcher.holdUntil(live.request, live.freeMs);
      return true;
    }
    const job = this.jobOf(live);
    if (Number.isNaN(job.readyMs) && !live.setback) job.readyMs = nowMs;
    live.setback ??= this.launcher.launch(live.request, live.instancesLeft);
    if (live.setback) this.launcher.abandon(live.request, live.instancesLeft);
    return !live.setback;
  }

  /** A loss passes down to all descendants, by a list because a chain may be deeper than the stack. */
  private end(first: number, nowMs: number): void {
    const { graph } = this;
    const ending = [first];
    for (const task of ending) {
      const live = this.task(task);
      graph.tasks.delete(task);
      graph.fate = withRoom(graph.fate, task + 1);
      graph.fate[task] = fateOf(live, nowMs);
      this.leaveJob(live, nowMs);
      for (const child of graph.children.get(task) ?? []) {
        const waiting = this.task(child);
        inherit(waiting, graph.fate[task]);
        if (--waiting.parentsLeft === 0 && !this.release(waiting, nowMs)) ending.push(child);
      }
      graph.children.delete(task);
    }
  }

  private leaveJob(live: LiveTask, nowMs: number): void {
    const job = this.jobOf(live);
    job.setback ??= live.setback;
    if (--job.tasksLeft > 0) return;
    this.graph.jobs.delete(live.job);
    if (job.setback) this.tally.lost(job.setback, !Number.isNaN(job.startMs));
    else this.tally.completed(job.submitMs, job.startMs, nowMs);
  }

  private task(task: number): LiveTask {
    return this.graph.tasks.get(task) as LiveTask;
  }

  private jobOf(live: LiveTask): LiveJob {
    return this.graph.jobs.get(live.job) as LiveJob;
  }
}

/** Setbacks are compared by their reason, because a snapshot holds copies of them. */
function fateOf({ setback }: LiveTask, nowMs: number): number {
  if (!setback) return nowMs + 1;
  return setback.reason === FAILED.reason || setback.reason === PARENT_FAILED.reason ? Fate.FAILED : Fate.LOST;
}

function inherit(child: LiveTask, parentFate: number): void {
  if (parentFate > Fate.OPEN) child.freeMs = Math.max(child.freeMs, parentFate - 1 + child.lagMs);
  else child.setback ??= parentFate === Fate.FAILED ? PARENT_FAILED : PARENT_LOST;
}
