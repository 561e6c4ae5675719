import { randomUUID } from 'node:crypto';
import { type AtRest, castOf, conduct } from '@cloudtick/coordinator';
import { RunError } from '@cloudtick/kernel';
import { type Address, type Outcome, RecordKind, type RunSetup } from '@cloudtick/protocol';
import { RunState } from '@cloudtick/protocol/control';
import { type ActorFactory, Outpost } from '@cloudtick/transport';
import { answerHeartbeats } from '@cloudtick/transport/nats';
import { builtIns, type Catalog } from '../catalog.ts';
import { type Cluster, forget, openCluster } from './connection.ts';
import { keepBeating } from './host.ts';
import { BRIEF_PATIENCE_MS, pluginsOf } from './offers.ts';
import { Lost, recruit } from './recruit.ts';
import { putSetup } from './run-objects.ts';
import { unlessAborted } from './unless-aborted.ts';

const RENEW_RECORD_MS = 5000;

/**
 * Conducts a run in this process, with only the `remote` actors on the cluster's services. It is never
 * replayed, as its other actors may have acted on the world: a lost service ends it with a RunError.
 */
export async function conductFromHere(
  setup: RunSetup,
  url: string,
  createActor: ActorFactory,
  remote: readonly Address[],
  { catalog = builtIns, atRest }: { catalog?: Catalog; atRest?: AtRest } = {},
): Promise<Outcome> {
  const cluster = await openCluster(url);
  const { bus, records, store } = cluster;
  const over = new AbortController();
  const owner = randomUUID();
  answerHeartbeats(bus, owner);
  try {
    const fields = { name: 'live', plugins: pluginsOf(catalog), state: RunState.RUNNING, epoch: 1, owner };
    const record = await records.create({ kind: RecordKind.ATTACHED, ...fields });
    try {
      await putSetup(store, record.id, setup);
      const outpost = new Outpost(bus, { run: record.id, epoch: 1, address: 'coordinator' }, setup, {
        createActor,
        store: () => Promise.reject(new Error('An attached run has no checkpoints.')),
        onLeaving: (address) => over.abort(new Lost(`The ${address} is shutting down.`)),
      });
      keepBeating(outpost, over.signal);
      const cast = castOf(setup.spec).filter((address) => address !== 'coordinator');
      for (const address of cast.filter((member) => !remote.includes(member))) outpost.stage.spawn(address);
      const recruited = recruit(
        bus,
        record,
        cast.filter((member) => remote.includes(member)),
        BRIEF_PATIENCE_MS,
        over,
      );
      const outcome = recruited.then(() => conduct(outpost.stage, [], atRest));
      return await unlessAborted(Promise.race([outcome, keepRecord(cluster, record.id, over.signal)]), over.signal);
    } finally {
      over.abort();
      bus.patienceMs = BRIEF_PATIENCE_MS;
      const closed = records.change(record.id, () => ({ state: RunState.DONE, owner: '' }));
      await closed.then(() => forget(cluster, record.id)).catch(() => {});
    }
  } finally {
    await bus.close();
  }
}

/** Touches the record, so that it never looks old, and rejects once the services have let the run go. */
async function keepRecord({ records }: Cluster, id: string, signal: AbortSignal): Promise<never> {
  for await (const record of records.watch(id, signal, RENEW_RECORD_MS)) {
    if (!record?.owner) break;
    await records.change(id, () => ({}), { quietly: true });
  }
  throw new RunError('The services have dropped the run: it was cancelled, or they lost contact with this process.');
}
