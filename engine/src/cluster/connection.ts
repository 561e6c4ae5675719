import { Bucket, Bus, ObjectStore } from '@cloudtick/transport/nats';
import { Records } from './records.ts';

/** A connection to NATS, with all that the cluster keeps there. */
export interface Cluster {
  bus: Bus;
  records: Records;
  store: ObjectStore;
  /** The rows of a sweep's runs, as `<sweep>.<run>`. Each stays until it is collected and its task has left the queue. */
  rows: Bucket;
}

export async function openCluster(url: string, patienceMs?: number): Promise<Cluster> {
  const bus = await Bus.connect(url, patienceMs);
  try {
    const [records, store, rows] = await Promise.all([
      Records.open(bus),
      ObjectStore.open(bus),
      Bucket.open(bus, 'cloudtick-rows'),
    ]);
    return { bus, records, store, rows };
  } catch (cause) {
    await bus.close();
    throw cause;
  }
}

/** Removes all that is kept of a run or sweep, its record last. */
export async function forget({ records, store, rows }: Cluster, id: string): Promise<void> {
  await Promise.all([store.remove(id), rows.purge(`${id}.*`)]);
  await records.remove(id);
}
