import type { State } from '@cloudtick/kernel';
import type { Watcher } from '../policy.ts';
import type { Request } from '../records.ts';

/** The tasks that a policy has been given and has not started, whatever order it keeps them in. */
export class Backlog implements Watcher {
  /** The oldest first. */
  readonly tasks: Set<Request>;
  private readonly sum;

  constructor(state: State) {
    this.tasks = state.keep('tasks', () => new Set<Request>());
    this.sum = state.keep('sum', () => ({ work: 0 }));
  }

  /** In millicores times milliseconds, by the estimates. */
  get work(): number {
    return this.tasks.size === 0 ? 0 : this.sum.work;
  }

  add(request: Request): void {
    this.sum.work = this.work + request.cpuMillis * request.estimateMs;
    this.tasks.add(request);
  }

  started(request: Request): void {
    if (this.tasks.delete(request)) this.sum.work -= request.cpuMillis * request.estimateMs;
  }

  rejected(request: Request): void {
    this.started(request);
  }

  stopped(request: Request): void {
    this.add(request);
  }
}
