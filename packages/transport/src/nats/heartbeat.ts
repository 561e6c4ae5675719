import { setTimeout as sleep } from 'node:timers/promises';
import { RunError } from '@cloudtick/kernel';
import type { Bus } from './bus.ts';

const BEAT_MS = 1000;
const MOST_MISSED = 5;
const NOTHING = new Uint8Array(0);

export function answerHeartbeats(bus: Bus, process: string): void {
  bus.answer(`cloudtick.heartbeat.${process}`, () => NOTHING);
}

/** Rejects, naming `who`, once the process has missed several heartbeats in a row; or when `signal` aborts. */
export async function watchHeartbeats(bus: Bus, process: string, who: string, signal: AbortSignal): Promise<never> {
  for (let missed = 0; missed < MOST_MISSED; ) {
    const [answer] = await Promise.all([
      bus.request(`cloudtick.heartbeat.${process}`, NOTHING, BEAT_MS),
      sleep(BEAT_MS, undefined, { signal }),
    ]);
    missed = typeof answer === 'string' ? missed + 1 : 0;
  }
  throw new RunError(`The ${who} has missed ${MOST_MISSED} heartbeats. Its process has stopped or cannot reach NATS.`);
}
