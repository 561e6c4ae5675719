import { setTimeout as sleep } from 'node:timers/promises';
import { RunError } from '@cloudtick/kernel';
import { type Address, parseAddress, type RunRecord, type ServiceName, Spawn, Spawned } from '@cloudtick/protocol';
import { type Bus, untilSilent } from '@cloudtick/transport/nats';
import { subjects } from './names.ts';
import { findProcesses } from './offers.ts';

const SPAWN_ANSWER_MS = 5000;
const ASK_AGAIN_MS = 250;

/** A process that hosted one of the run's actors has gone silent. */
export class Lost extends RunError {}

/**
 * Has each address hosted by the least loaded process of its service. From then until `over` aborts it
 * watches those processes, and aborts `over` with Lost if one goes silent.
 */
export async function recruit(
  bus: Bus,
  { id: run, epoch, plugins }: RunRecord,
  addresses: readonly Address[],
  patienceMs: number,
  over: AbortController,
): Promise<void> {
  const { signal } = over;
  const serviceOf = (address: Address) => parseAddress(address).role as ServiceName;
  const found = await Promise.all(
    [...new Set(addresses.map(serviceOf))].map(async (component) => {
      const own = addresses.filter((address) => serviceOf(address) === component);
      const offers = await findProcesses(bus, { component, plugins, actors: own.length, patienceMs, signal });
      return { component, own, offers };
    }),
  );
  const spawns = found.flatMap(({ component, own, offers }) => {
    const watched = new Set<string>();
    return own.map((address) => {
      const offer = offers.reduce((least, other) => (other.load < least.load ? other : least));
      offer.load++;
      if (!watched.has(offer.process)) {
        const lost = new Lost(
          `The ${component} has missed its heartbeats: its process has stopped or cannot reach NATS.`,
        );
        untilSilent(bus, offer.process, signal).then(
          () => over.abort(lost),
          () => {},
        );
        watched.add(offer.process);
      }
      return spawnOn(bus, offer.process, { run, epoch, address }, signal);
    });
  });
  await Promise.all(spawns);
}

/** It has no deadline: a large snapshot may take long to load, and heartbeats tell if the process is gone. */
async function spawnOn(bus: Bus, process: string, spawn: Spawn, signal: AbortSignal): Promise<void> {
  for (; ; await sleep(ASK_AGAIN_MS, undefined, { signal })) {
    const answer = await bus.request(subjects.spawn(process), SPAWN_ANSWER_MS, Spawn.encode(spawn).finish());
    if (!answer) continue;
    const { failure } = Spawned.decode(answer);
    if (failure === undefined) return;
    throw new RunError(`The ${spawn.address} could not start: ${failure}`);
  }
}
