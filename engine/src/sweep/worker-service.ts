import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { RunRecord } from '@cloudtick/protocol';
import { RunState } from '@cloudtick/protocol/control';
import { type Task, WorkQueue } from '@cloudtick/transport/nats';
import type { Catalog } from '../catalog.ts';
import { catalogWith, type Host } from '../cluster/host.ts';
import { subjects } from '../cluster/names.ts';
import { FileCache } from '../prepare/files.ts';
import { runScenario } from '../run.ts';
import { PRODUCT_VERSION } from '../version.ts';
import type { Grid } from './grid.ts';
import { getPlan } from './plan.ts';
import { type Row, rowOf } from './row.ts';

/** A run that brings down its worker, for want of memory say, must not bring down all of them for ever. */
const MOST_ATTEMPTS = 8;
const SWEEPS_KEPT = 4;

interface Loaded {
  folder: string;
  grid: Grid;
  catalog: Catalog;
  cache: FileCache;
}

/** Does the runs of any sweep, one at a time, until the process leaves. `onLease` hears which task is in hand. */
export async function serveWorker(host: Host, allowHosts: string[], onLease: (lease?: string) => void): Promise<void> {
  const queue = await WorkQueue.open(host.bus, PRODUCT_VERSION);
  const worker = new SweepWorker(host, allowHosts);
  const work = async () => {
    while (!host.leaving.aborted) {
      const task = await queue.take();
      if (!task) await worker.unload(0);
      else {
        onLease(task.lease);
        await worker
          .perform(task)
          .catch((err) => host.logger.error({ err, task: task.name }, 'could not finish a task'));
        onLease(undefined);
      }
    }
    await worker.unload(0);
  };
  host.hold(work());
}

class SweepWorker {
  /** The sweeps whose files are on this disk and read, the latest last. */
  private readonly loaded = new Map<string, Loaded>();

  constructor(
    private readonly host: Host,
    private readonly allowHosts: string[],
  ) {}

  /** The row is stored before the task is acknowledged, so a death at any point loses nothing. */
  async perform(task: Task): Promise<void> {
    const { bus, records, rows, leaving, metrics, logger } = this.host;
    const [sweep, run] = task.name.split('.');
    // In this order, as a sweep ends before its last rows are removed.
    const record = (await rows.get(task.name)) ? undefined : await records.get(sweep);
    if (record?.state === RunState.RUNNING) {
      if (task.attempt > 1) metrics.retries.inc();
      logger.debug({ sweep, run }, 'run started');
      const startedAt = performance.now();
      const row = await this.rowFor(record, Number(run), task.attempt);
      metrics.busySeconds.inc((performance.now() - startedAt) / 1000);
      if ('error' in row && leaving.aborted) return task.giveBack();
      await rows.compareAndSet(task.name, Buffer.from(JSON.stringify(row)), 0);
      bus.publish(subjects.changed(sweep));
      metrics.runsEnded.inc({ state: 'error' in row ? 'failed' : 'done' });
      logger.info({ sweep, run: row.run, error: 'error' in row ? row.error : undefined }, 'run finished');
    }
    task.done();
  }

  /** Drops all but the latest `kept` sweeps. */
  async unload(kept: number): Promise<void> {
    for (const [sweep, { folder }] of this.loaded) {
      if (this.loaded.size <= kept) return;
      this.loaded.delete(sweep);
      await rm(folder, { recursive: true, force: true });
    }
  }

  private async rowFor(record: RunRecord, run: number, attempt: number): Promise<Row> {
    if (attempt > MOST_ATTEMPTS)
      return { run, error: `${MOST_ATTEMPTS} workers have stopped while they did this run.` };
    try {
      const { grid, catalog, cache } = this.loaded.get(record.id) ?? (await this.load(record));
      const { summary } = await runScenario(grid.sourceOf(run), { catalog, cache, signal: this.host.leaving });
      return rowOf(run, summary);
    } catch (cause) {
      return { run, error: (cause as Error).message };
    }
  }

  private async load({ id, plugins }: RunRecord): Promise<Loaded> {
    await this.unload(SWEEPS_KEPT - 1);
    const catalog = await catalogWith(this.host, plugins);
    const folder = await mkdtemp(join(tmpdir(), 'cloudtick-sweep-'));
    try {
      const loaded = {
        folder,
        catalog,
        grid: await getPlan(this.host.store, id, folder, this.allowHosts),
        cache: new FileCache(),
      };
      this.loaded.set(id, loaded);
      return loaded;
    } catch (cause) {
      await rm(folder, { recursive: true, force: true });
      throw cause;
    }
  }
}
