import { RunError } from '@cloudtick/kernel';
import { RecordKind } from '@cloudtick/protocol';
import { RunState } from '@cloudtick/protocol/control';
import { WorkQueue } from '@cloudtick/transport/nats';
import { type Cluster, forget, openCluster } from '../cluster/connection.ts';
import { BRIEF_PATIENCE_MS, findProcesses } from '../cluster/offers.ts';
import { type Change, hasEnded } from '../cluster/records.ts';
import { unlessAborted } from '../cluster/unless-aborted.ts';
import { PRODUCT_VERSION } from '../version.ts';
import type { Grid } from './grid.ts';
import type { Journal } from './journal.ts';
import { putPlan } from './plan.ts';
import type { Row } from './row.ts';

/** How many of its runs a sweep has in the queue at once, so that another sweep gets its turn. */
const MOST_QUEUED = 2000;
const TOP_UP_MS = 1000;
const WORKER_PATIENCE_MS = 600_000;

export interface ClusterSweep {
  name: string;
  grid: Grid;
  files: string[];
  plugins: string[];
  journal: Journal;
  add(row: Row): void;
  signal?: AbortSignal;
}

/** Has workers do the runs that the journal lacks. */
export async function sweepOnCluster(url: string, sweep: ClusterSweep): Promise<void> {
  const cluster = await openCluster(url);
  const { bus, records } = cluster;
  try {
    await findProcesses(bus, { component: 'worker', plugins: sweep.plugins, patienceMs: BRIEF_PATIENCE_MS });
    const id = await startOrResume(cluster, sweep);
    try {
      const gathered = gather(cluster, id, sweep);
      await (sweep.signal ? unlessAborted(gathered, sweep.signal) : gathered);
    } catch (cause) {
      // Workers finish the runs in hand, and pass over the rest.
      bus.patienceMs = BRIEF_PATIENCE_MS;
      await records.change(id, unlessEnded(RunState.STOPPED)).catch(() => {});
      throw cause;
    }
    // Ended first, or a task that is delivered again would find its row gone and its sweep running.
    await records.change(id, unlessEnded(RunState.DONE));
    await forget(cluster, id);
  } finally {
    await bus.close();
  }
}

/** A cancelled sweep has lost its plan and files, so it stays cancelled, and going on starts a new one. */
function unlessEnded(state: RunState): Change {
  return (now) => (hasEnded(now) ? undefined : { state });
}

async function startOrResume({ records, store }: Cluster, { name, grid, files, plugins, journal }: ClusterSweep) {
  const running = unlessEnded(RunState.RUNNING);
  if (await records.change(journal.clusterSweep, running)) return journal.clusterSweep;
  const { id } = await records.create({ kind: RecordKind.SWEEP, name, plugins });
  await putPlan(store, id, grid, files);
  await records.change(id, running);
  journal.noteClusterSweep(id);
  return id;
}

async function gather(cluster: Cluster, id: string, sweep: ClusterSweep): Promise<void> {
  const { bus, records, rows } = cluster;
  const { grid, journal, plugins, signal } = sweep;
  const queue = await WorkQueue.open(bus, PRODUCT_VERSION);
  let toppedUpAt = -Infinity;
  for await (const record of records.watch(id, signal, TOP_UP_MS)) {
    if (record?.state !== RunState.RUNNING) throw new RunError('The sweep was cancelled, or NATS has lost its store.');
    // A run is in the queue until its row is stored, so looking in this order misses none.
    const isDue = performance.now() - toppedUpAt >= TOP_UP_MS / 2;
    const queued = isDue ? new Set(await queue.unfinished(`${id}.*`)) : undefined;
    const finished = await collect(cluster, id, sweep);
    if (journal.rows.size === grid.runs) return;
    if (!queued) continue;

    // A task whose acknowledgement was lost is delivered again, and only its row shows that it is done.
    await Promise.all(finished.filter((name) => !queued.has(name)).map((name) => rows.purge(name)));
    await Promise.all(lacking(id, sweep, queued).map((name) => queue.add(name)));
    await records.change(id, () => ({ steps: journal.rows.size }), { quietly: true });
    await findProcesses(bus, { component: 'worker', plugins, patienceMs: WORKER_PATIENCE_MS, signal });
    toppedUpAt = performance.now();
  }
}

/** Copies new rows from NATS to the journal, and returns the names of all that NATS holds. */
async function collect({ rows }: Cluster, id: string, { journal, add }: ClusterSweep): Promise<string[]> {
  const names = await rows.keys(`${id}.*`);
  const take = async (name: string) => {
    const entry = await rows.get(name);
    if (entry) add(JSON.parse(Buffer.from(entry.value).toString()));
  };
  await Promise.all(names.filter((name) => !journal.rows.has(Number(name.split('.')[1]))).map(take));
  return names;
}

/** The next runs that are neither finished nor queued, as many as there is room for. */
function lacking(id: string, { grid, journal }: ClusterSweep, queued: Set<string>): string[] {
  const names: string[] = [];
  for (let run = 0; run < grid.runs && queued.size + names.length < MOST_QUEUED; run++) {
    if (!journal.rows.has(run) && !queued.has(`${id}.${run}`)) names.push(`${id}.${run}`);
  }
  return names;
}
