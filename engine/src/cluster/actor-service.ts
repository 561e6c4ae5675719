import { once } from 'node:events';
import { attachFeed } from '@cloudtick/coordinator';
import { RunError } from '@cloudtick/kernel';
import { parseAddress, RecordKind, type RunRecord, Spawn, Spawned } from '@cloudtick/protocol';
import { RunState } from '@cloudtick/protocol/control';
import { untilSilent } from '@cloudtick/transport/nats';
import { type Host, hostActor } from './host.ts';
import { subjects } from './names.ts';
import { getWorkload } from './run-objects.ts';

const READ_RECORD_MS = 5000;

/** Hosts an actor for any coordinator that asks, until that coordinator's epoch is over. */
export function serveActors(host: Host): void {
  const hosted = new Map<string, Promise<void>>();
  host.bus.answer(subjects.spawn(host.process), async (request) => {
    const spawn = Spawn.decode(request);
    const key = JSON.stringify(spawn);
    if (!hosted.has(key)) {
      const over = new AbortController();
      host.hold(once(over.signal, 'abort').then(() => hosted.delete(key)));
      hosted.set(key, startActor(host, spawn, over));
    }
    const failure = await hosted.get(key)?.then(
      () => undefined,
      (cause: Error) => cause.message,
    );
    return Spawned.encode({ failure }).finish();
  });
}

async function startActor(host: Host, { run, epoch, address }: Spawn, over: AbortController): Promise<void> {
  const { signal } = over;
  const logger = host.logger.child({ run, epoch, address });
  try {
    const record = await host.records.get(run);
    if (record?.epoch !== epoch || !record.owner) throw new RunError('its epoch is over');
    const { outpost } = await hostActor(host, record, address, signal);
    const { role, shard } = parseAddress(address);
    if (role === 'datacenter') attachFeed(outpost.stage, shard, getWorkload(host.store, run, shard));
    outpost.stage.failure.catch((err) => signal.aborted || logger.error({ err }, 'actor failed'));

    const leave = () => outpost.link.send('coordinator', { $case: 'leaving', value: true });
    if (host.leaving.aborted) leave();
    else host.leaving.addEventListener('abort', leave, { signal });
    logger.info('actor started');
    void Promise.race([untilOver(host, record, signal), untilOrphaned(host, record, signal)])
      .catch((err) => logger.error({ err }, 'lost sight of the run'))
      .then(() => {
        logger.info('actor closed');
        over.abort();
      });
  } catch (cause) {
    over.abort();
    throw cause;
  }
}

async function untilOver({ records }: Host, { id, epoch }: RunRecord, signal: AbortSignal): Promise<void> {
  for await (const record of records.watch(id, signal, READ_RECORD_MS)) {
    if (record?.epoch !== epoch || !record.owner) return;
  }
}

/** Ends the epoch in the record first, so that a coordinator that was only slow knows that its actors are gone. */
async function untilOrphaned({ bus, records }: Host, { id, epoch, owner, kind }: RunRecord, signal: AbortSignal) {
  await untilSilent(bus, owner, signal);
  const state = kind === RecordKind.RUN ? RunState.STARTING : RunState.FAILED;
  const problem = 'The coordinator has missed its heartbeats.';
  await records.change(id, (now) => (now.epoch === epoch && now.owner ? { owner: '', state, problem } : undefined));
}
