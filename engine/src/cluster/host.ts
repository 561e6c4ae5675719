import { RunError } from '@cloudtick/kernel';
import { type Actor, type Address, parseAddress, type RunRecord, type RunSetup } from '@cloudtick/protocol';
import type { Logger } from '@cloudtick/telemetry';
import type { WorkMetrics } from '@cloudtick/telemetry/metrics';
import { type ActorFactory, BEAT_MS, Outpost, type OutpostHooks } from '@cloudtick/transport';
import { actorFactory, type Catalog } from '../catalog.ts';
import { loadCatalog } from '../plugins/load.ts';
import type { Cluster } from './connection.ts';
import { objects } from './names.ts';
import { pluginsOf } from './offers.ts';
import { getSetup } from './run-objects.ts';

/** One service process's means of doing its work. */
export interface Host extends Cluster {
  /** Its name, for heartbeats. */
  process: string;
  catalog: Catalog;
  logger: Logger;
  metrics: WorkMetrics;
  /** Aborts when the process has been told to shut down. */
  leaving: AbortSignal;
  /** Counts `work` as in hand: it adds to the load that the process offers, and a shutdown waits for it. */
  hold(work: Promise<unknown>): void;
}

/** The catalog with just these plug-ins: another that this process has loaded could stand in for an actor. */
export async function catalogWith({ catalog }: Host, plugins: readonly string[]): Promise<Catalog> {
  if (pluginsOf(catalog).join() === plugins.join()) return catalog;
  const paths = plugins.flatMap((hash) => catalog.plugins.find(({ sha256 }) => sha256 === hash)?.path ?? []);
  const chosen = await loadCatalog(paths);
  if (pluginsOf(chosen).join() === plugins.join()) return chosen;
  throw new RunError(
    'A plug-in is missing here, or has changed on disk.\n  Give every service the same --plugin files.',
  );
}

/** Puts one actor in place, as the record's checkpoint has it. It lasts until `signal` aborts. */
export async function hostActor(
  host: Host,
  record: RunRecord,
  address: Address,
  signal: AbortSignal,
  onLeaving?: () => void,
): Promise<{ outpost: Outpost; setup: RunSetup }> {
  const { bus, store, metrics } = host;
  const { id: run, epoch, checkpoint } = record;
  const [setup, catalog, snapshot] = await Promise.all([
    getSetup(store, run),
    catalogWith(host, record.plugins),
    checkpoint ? store.get(objects.snapshot(run, checkpoint, address)) : undefined,
  ]);
  signal.throwIfAborted();
  const hooks: OutpostHooks = {
    createActor: timed(actorFactory(catalog), metrics),
    store: (name, bytes) => store.put(objects.snapshot(run, name, address), bytes),
    onLeaving,
    ...waitMeter(address, metrics),
  };
  const outpost = new Outpost(bus, { run, epoch, address }, setup, hooks, snapshot);
  keepBeating(outpost, signal, (resent) => metrics.retries.inc(resent));
  return { outpost, setup };
}

/** Drives the outpost's link until `signal` aborts, and then closes it. */
export function keepBeating(outpost: Outpost, signal: AbortSignal, onResent?: (envelopes: number) => void): void {
  const timer = setInterval(() => {
    const resent = outpost.link.beat();
    if (resent > 0) onResent?.(resent);
  }, BEAT_MS);
  signal.addEventListener('abort', () => {
    clearInterval(timer);
    outpost.close().catch(() => {});
    outpost.stage.fail(signal.reason);
  });
}

function timed(createActor: ActorFactory, { busySeconds, inferenceSeconds }: WorkMetrics): ActorFactory {
  return (address, context): Actor => {
    const actor = createActor(address, context);
    return {
      receive(body, sender) {
        const startedAt = performance.now();
        const record = () => {
          const seconds = (performance.now() - startedAt) / 1000;
          busySeconds.inc(seconds);
          if (body.$case === 'analyze') inferenceSeconds.observe(seconds);
        };
        const pending = actor.receive(body, sender);
        return pending ? pending.then(record) : record();
      },
      close: () => actor.close?.(),
    };
  };
}

/** Each silence is put down to the actor whose answer ends it, so the shares add up to the time spent waiting. */
function waitMeter(address: Address, { waitSeconds }: WorkMetrics): Pick<OutpostHooks, 'onSend' | 'onReceive'> {
  const { role } = parseAddress(address);
  if (role !== 'coordinator' && role !== 'datacenter') return {};
  let sinceMs = 0;
  return {
    onSend() {
      sinceMs = performance.now();
    },
    onReceive(sender) {
      if (sender === 'coordinator') return;
      const nowMs = performance.now();
      waitSeconds.inc({ awaited: parseAddress(sender).role }, (nowMs - sinceMs) / 1000);
      sinceMs = nowMs;
    },
  };
}
