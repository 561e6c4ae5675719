import { NOT_YET, type State, unboxed, withRoom } from '@cloudtick/kernel';
import type { Tasks } from '@cloudtick/protocol';
import type { Request } from '../requests.ts';
import { FAILED, PARENT_FAILED, PARENT_LOST, type Setback, type Tally } from './tally.ts';

/**
 * What has become of a task. A fate above UNSEEN is 1 more than the time when it completed. From LIVE downwards, it
 * counts to the task's place among the live ones.
 */
enum Fate {
  LIVE = -3,
  FAILED,
  LOST,
  UNSEEN,
}

interface LiveJob {
  id: number;
  submitMs: number;
  /** When its first task was free of parents, and when its first instance started; NOT_YET until then. */
  readyMs: number;
  startMs: number;
  tasksToCome: number;
  tasksLeft: number;
  setback: Setback | undefined;
}

export interface LiveTask {
  row: number;
  job: LiveJob;
  /** The request that stands for all its instances while it waits for parents. */
  request: Request;
  /** The rows of the tasks that wait for it. */
  children: number[] | undefined;
  parentsLeft: number;
  /** How long after its last parent it may start, and when that is by those that have ended. */
  lagMs: number;
  freeMs: number;
  instancesLeft: number;
  setback: Setback | undefined;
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
      /** The job of the latest task, and the others that have tasks yet to arrive. */
      latest: undefined as LiveJob | undefined,
      partial: new Map<number, LiveJob>(),
      live: [] as (LiveTask | undefined)[],
      freePlaces: [] as number[],
      /** The children of tasks that have yet to arrive. */
      early: new Map<number, number[]>(),
    }));
  }

  /** The task that a request is an instance of, unless it is a job all by itself. */
  taskOf({ owner }: Request): LiveTask | undefined {
    return this.graph.live.length > 0 ? this.liveTask(owner) : undefined;
  }

  /** The request's task, which is row `row` of `table`, has arrived. */
  add(request: Request, table: Tasks, row: number, parents: number[], nowMs: number): void {
    const { graph } = this;
    const { early } = graph;
    const task = request.owner;
    const live: LiveTask = {
      row: task,
      job: this.jobFor(table.job?.[row] ?? task, table.jobTasks?.[row] ?? 1, nowMs),
      request,
      children: early.size > 0 ? early.get(task) : undefined,
      parentsLeft: 0,
      lagMs: table.lagMs?.[row] ?? 0,
      freeMs: 0,
      instancesLeft: table.instances?.[row] ?? 1,
      setback: undefined,
    };
    if (live.children) early.delete(task);
    const place = graph.freePlaces.pop() ?? graph.live.length;
    graph.live[place] = live;
    if (task >= graph.fate.length) graph.fate = withRoom(graph.fate, task + 1);
    graph.fate[task] = Fate.LIVE - place;
    for (const parent of parents) {
      if (parent < task && graph.fate[parent] > Fate.LIVE) inherit(live, graph.fate[parent]);
      else {
        live.parentsLeft++;
        this.awaitParent(task, parent);
      }
    }
    if (live.parentsLeft === 0) this.resume(live, nowMs);
  }

  /** The task no longer waits for parents, or has waited out its lag. */
  resume(task: LiveTask, nowMs: number): void {
    if (!this.release(task, nowMs)) this.end(task, nowMs);
  }

  instanceStarted({ job }: LiveTask, nowMs: number): void {
    if (job.startMs !== NOT_YET) return;
    job.startMs = unboxed(nowMs);
    this.tally.started(nowMs - job.submitMs, job.readyMs - job.submitMs);
  }

  instanceEnded(task: LiveTask, nowMs: number, setback?: Setback): void {
    task.setback ??= setback;
    if (--task.instancesLeft === 0) this.end(task, nowMs);
  }

  private liveTask(row: number): LiveTask | undefined {
    const { live, fate } = this.graph;
    return row < fate.length && fate[row] <= Fate.LIVE ? live[Fate.LIVE - fate[row]] : undefined;
  }

  private jobFor(id: number, tasks: number, nowMs: number): LiveJob {
    const { graph } = this;
    const { latest, partial } = graph;
    let job = latest?.id === id ? latest : undefined;
    if (!job && latest && latest.tasksToCome > 0) partial.set(latest.id, latest);
    if (!job && partial.size > 0) {
      job = partial.get(id);
      partial.delete(id);
    }
    if (!job) {
      const submitMs = unboxed(nowMs);
      job = {
        id,
        submitMs,
        readyMs: NOT_YET,
        startMs: NOT_YET,
        tasksToCome: tasks,
        tasksLeft: tasks,
        setback: undefined,
      };
      this.tally.submitted();
    }
    job.tasksToCome--;
    graph.latest = job;
    return job;
  }

  private awaitParent(child: number, parent: number): void {
    const { early } = this.graph;
    const live = this.liveTask(parent);
    const children = live ? live.children : early.get(parent);
    if (children) children.push(child);
    else if (live) live.children = [child];
    else early.set(parent, [child]);
  }

  /** False if the task ends here without running. */
  private release(task: LiveTask, nowMs: number): boolean {
    const { job, request } = task;
    if (task.freeMs > nowMs && !task.setback) {
      this.launcher.holdUntil(request, task.freeMs);
      return true;
    }
    if (job.readyMs === NOT_YET && !task.setback) job.readyMs = unboxed(nowMs);
    task.setback ??= this.launcher.launch(request, task.instancesLeft);
    if (task.setback) this.launcher.abandon(request, task.instancesLeft);
    return !task.setback;
  }

  /** A loss passes down to all descendants, by a list because a chain may be deeper than the stack. */
  private end(first: LiveTask, nowMs: number): void {
    const { live, freePlaces, fate } = this.graph;
    const ending = [first];
    for (let at = 0; at < ending.length; at++) {
      const task = ending[at];
      const place = (Fate.LIVE - fate[task.row]) | 0;
      live[place] = undefined;
      freePlaces.push(place);
      fate[task.row] = fateOf(task, nowMs);
      this.leaveJob(task, nowMs);
      if (task.children === undefined) continue;
      for (const row of task.children) {
        const child = this.liveTask(row) as LiveTask;
        inherit(child, fate[task.row]);
        if (--child.parentsLeft === 0 && !this.release(child, nowMs)) ending.push(child);
      }
    }
  }

  private leaveJob({ job, setback }: LiveTask, nowMs: number): void {
    job.setback ??= setback;
    if (--job.tasksLeft > 0) return;
    if (job.setback) this.tally.lost(job.setback, job.startMs !== NOT_YET);
    else this.tally.completed(job.submitMs, job.startMs, nowMs);
  }
}

/** Setbacks are compared by their reason, because a snapshot holds copies of them. */
function fateOf({ setback }: LiveTask, nowMs: number): number {
  if (!setback) return nowMs + 1;
  return setback.reason === FAILED.reason || setback.reason === PARENT_FAILED.reason ? Fate.FAILED : Fate.LOST;
}

function inherit(child: LiveTask, parentFate: number): void {
  if (parentFate > Fate.UNSEEN) child.freeMs = unboxed(Math.max(child.freeMs, parentFate - 1 + child.lagMs));
  else child.setback ??= parentFate === Fate.FAILED ? PARENT_FAILED : PARENT_LOST;
}
