import { availableParallelism } from 'node:os';
import { errorToData } from '@cloudtick/kernel';
import type { Entry } from '../answers.ts';
import type { WorkRequest } from '../requests.ts';
import type { Control, WorkerSetup } from '../worker/messages.ts';
import { Refusal } from './guard.ts';
import type { Shelf } from './shelf.ts';
import { WorkerProcess } from './worker-process.ts';

const MOST_AT_ONCE = Math.max(2, Math.min(4, availableParallelism()));
const MOST_QUEUED = 100;
/** How long cancelled work has to stop by itself. */
const GRACE_MS = 2000;

interface Work {
  entry: Entry;
  request: WorkRequest;
  worker?: WorkerProcess;
  /** Set once the work is cancelled. */
  deadline?: NodeJS.Timeout;
}

/** The work that has not finished. Between runs, one worker is kept warm for the next. */
export class WorkQueue {
  readonly watchers = new Set<(entry: Entry) => void>();
  private readonly unfinished = new Map<string, Work>();
  private readonly idle: WorkerProcess[];
  private isClosed = false;

  constructor(
    private readonly setup: WorkerSetup,
    private readonly shelf: Shelf,
  ) {
    this.idle = [new WorkerProcess(setup)];
    // Whatever stops this will stop the first run too, and be reported there.
    this.idle[0].call('warmUp', {}).catch(() => {});
  }

  entry(id: string): Entry | undefined {
    return this.unfinished.get(id)?.entry;
  }

  async add(request: WorkRequest): Promise<Entry> {
    if (this.unfinished.size >= MOST_QUEUED) throw new Refusal(429, `${MOST_QUEUED} runs are already waiting.`);
    const work = { entry: await this.shelf.open(request), request };
    this.unfinished.set(work.entry.id, work);
    this.update(work, {});
    this.startNext();
    return work.entry;
  }

  async control(id: string, control: Control): Promise<void> {
    const work = this.unfinished.get(id);
    if (!work || work.deadline) return;
    if (control !== 'cancel' && !(work.worker && work.entry.kind === 'run'))
      throw new Refusal(409, 'Only a run that has started can be paused.');
    work.worker?.control(control);
    if (control !== 'cancel') return this.update(work, { state: control === 'pause' ? 'paused' : 'running' });
    work.deadline = setTimeout(() => work.worker?.kill(), GRACE_MS);
    if (!work.worker) await this.finish(work, { state: 'cancelled' });
  }

  close(): void {
    this.isClosed = true;
    for (const worker of [...this.idle, ...Array.from(this.unfinished.values(), ({ worker }) => worker)])
      worker?.kill();
  }

  private startNext(): void {
    const all = [...this.unfinished.values()];
    const next = all.find(({ worker, deadline }) => !worker && !deadline);
    if (next && all.filter(({ worker }) => worker).length < MOST_AT_ONCE) void this.perform(next);
  }

  private async perform(work: Work): Promise<void> {
    const worker = this.idle.pop() ?? new WorkerProcess(this.setup);
    const { entry, request } = work;
    const startedMs = Date.now();
    work.worker = worker;
    this.update(work, { state: 'running' });
    const outcome: Partial<Entry> = await worker
      .call('perform', { request, id: entry.id }, (progress) => this.update(work, { progress }))
      .then(
        () => ({ state: 'done', tookMs: Date.now() - startedMs }),
        (cause) => (work.deadline ? { state: 'cancelled' } : { state: 'failed', error: errorToData(cause) }),
      );
    if (this.isClosed) return;
    if (this.idle.length > 0) worker.kill();
    else this.idle.push(worker);
    await this.finish(work, outcome);
  }

  private async finish(work: Work, outcome: Partial<Entry>): Promise<void> {
    clearTimeout(work.deadline);
    const unsaved = await this.shelf
      .record({ ...work.entry, ...outcome }, work.request)
      .catch((cause): Partial<Entry> => ({ state: 'failed', error: errorToData(cause) }));
    this.unfinished.delete(work.entry.id);
    this.update(work, { ...outcome, ...unsaved, progress: undefined });
    this.startNext();
  }

  private update(work: Work, change: Partial<Entry>): void {
    work.entry = { ...work.entry, ...change };
    for (const watcher of this.watchers) watcher(work.entry);
  }
}
