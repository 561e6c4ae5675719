import { NEVER, type State } from '@cloudtick/kernel';
import type { TaskBatch } from '@cloudtick/protocol';

/**
 * The datacenter's place in its workload. Only the place is state: the batch in hand is a cache, and
 * is asked for again after a restart.
 */
export class Intake {
  batch: TaskBatch | undefined;
  /** The next task's row in the batch, and its first edge. */
  row = 0;
  /** When that task arrives; NEVER without a batch. */
  nextMs = NEVER;
  private edge = 0;
  private readonly cursor;

  constructor(state: State, hasJobs: boolean) {
    this.cursor = state.keep('cursor', () => ({ task: 0, ended: !hasJobs }));
  }

  get ended(): boolean {
    return this.cursor.ended;
  }

  /** The next task's row in the whole workload. */
  get task(): number {
    return this.cursor.task;
  }

  get needsBatch(): boolean {
    return this.batch === undefined && !this.cursor.ended;
  }

  supply(batch: TaskBatch): void {
    this.batch = batch;
    this.row = this.cursor.task - batch.first;
    this.edge = 0;
    this.lookAhead(batch);
  }

  /** The parents of the next task. */
  parents({ dependencies }: TaskBatch): number[] {
    const parents: number[] = [];
    for (; dependencies && this.edge < dependencies.count; this.edge++) {
      const child = dependencies.child[this.edge];
      if (child > this.cursor.task) break;
      if (child === this.cursor.task) parents.push(dependencies.parent[this.edge]);
    }
    return parents;
  }

  advance(batch: TaskBatch): void {
    this.cursor.task++;
    this.row++;
    this.lookAhead(batch);
  }

  private lookAhead(batch: TaskBatch): void {
    if (this.row < batch.tasks.count) this.nextMs = batch.tasks.submitMs[this.row];
    else this.drop(batch);
  }

  private drop({ last }: TaskBatch): void {
    this.batch = undefined;
    this.nextMs = NEVER;
    this.cursor.ended = last;
  }
}
