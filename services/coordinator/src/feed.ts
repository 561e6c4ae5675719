import { type Actor, type Body, type Send, type TaskBatch, unexpected } from '@cloudtick/protocol';

export type TaskBatches = Iterable<TaskBatch> | AsyncIterable<TaskBatch>;

/** Hands a datacenter its workload, batch by batch, so that a file can be simulated while it is read. */
export class Feed implements Actor {
  private readonly source: AsyncGenerator<TaskBatch>;
  private current: TaskBatch | undefined;

  constructor(
    batches: TaskBatches,
    private readonly toDatacenter: Send,
  ) {
    this.source = (async function* () {
      yield* batches;
    })();
  }

  async receive(body: Body): Promise<void> {
    if (body.$case !== 'tasksWanted') unexpected(body, 'feed');
    while (!this.current || (!this.current.last && body.value.row >= this.current.first + this.current.tasks.count)) {
      const next = await this.source.next();
      if (next.done) throw new Error('The workload ended without a last batch.');
      this.current = next.value;
    }
    this.toDatacenter({ $case: 'taskBatch', value: this.current });
  }

  /** Reads what the run did not need, so that a reader's checks and counts cover its whole file. */
  async drain(): Promise<void> {
    while (!(await this.source.next()).done);
  }

  async close(): Promise<void> {
    await this.source.return(undefined);
  }
}
