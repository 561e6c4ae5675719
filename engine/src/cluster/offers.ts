import { setTimeout as sleep } from 'node:timers/promises';
import { RunError } from '@cloudtick/kernel';
import { Offer } from '@cloudtick/protocol';
import type { Bus } from '@cloudtick/transport/nats';
import type { Catalog } from '../catalog.ts';
import { PRODUCT_VERSION } from '../version.ts';
import { type Component, subjects } from './names.ts';

const ANSWER_MS = 3000;
const ASK_AGAIN_MS = 250;
/** Enough for services that are finding their way back to a restarted server. */
export const BRIEF_PATIENCE_MS = 2000;
/** Each question reaches a random process, so it takes several per actor to hear from nearly all. */
const QUESTIONS_PER_ACTOR = 8;
const MOST_QUESTIONS = 1024;

/** No process of some component could take the work. */
export class Unserved extends RunError {}

export interface Need {
  component: Component;
  plugins: readonly string[];
  actors?: number;
  patienceMs: number;
  signal?: AbortSignal;
}

export function pluginsOf({ plugins }: Catalog): string[] {
  return plugins.map(({ sha256 }) => sha256);
}

/** Why a process must not work on something of this version with these plug-ins. */
export function mismatch(has: Pick<Offer, 'version' | 'plugins'>, version: string, plugins: readonly string[]) {
  if (has.version !== version)
    return `is Cloudtick ${has.version}, but the run is of ${version}.\n  Use one version throughout.`;
  const lacking = plugins.find((hash) => !has.plugins.includes(hash));
  return (
    lacking &&
    `lacks the run's plug-in with SHA-256 ${lacking.slice(0, 12)}.\n  Give every service the same --plugin files.`
  );
}

/** The processes that can take the work, the least loaded first. It waits for one, as long as its patience lasts. */
export async function findProcesses(bus: Bus, need: Need): Promise<Offer[]> {
  const { component, plugins, actors = 1, patienceMs, signal } = need;
  const questions = Math.min(QUESTIONS_PER_ACTOR * actors, MOST_QUESTIONS);
  for (let giveUpAt = performance.now() + patienceMs; ; await sleep(ASK_AGAIN_MS, undefined, { signal })) {
    // A question that went to a dying process may outlast the patience, and says nothing of its successor.
    const askedAt = performance.now();
    const answers = await Promise.all(
      Array.from({ length: questions }, () => bus.request(subjects.offer(component), ANSWER_MS)),
    );
    const offers = answers.flatMap((bytes) => (bytes ? [Offer.decode(bytes)] : []));
    const fit = offers.filter((offer) => !mismatch(offer, PRODUCT_VERSION, plugins));
    if (fit.length > 0)
      return [...new Map(fit.map((offer) => [offer.process, offer])).values()].sort((a, b) => a.load - b.load);
    if (!bus.connected && bus.patienceMs === Infinity) giveUpAt = performance.now() + patienceMs;
    if (askedAt < giveUpAt) continue;
    throw new Unserved(
      offers.length > 0
        ? `The ${component} ${mismatch(offers[0], PRODUCT_VERSION, plugins)}`
        : `No ${component} is connected to NATS.\n  Start one with: cloudtick serve ${component} --nats URL`,
    );
  }
}
