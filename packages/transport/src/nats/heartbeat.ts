import { setTimeout as sleep } from 'node:timers/promises';
import type { Bus } from './bus.ts';

const PAUSE_MS = 400;
/** A process that is gone is known at once, as nobody listens. This wait is for one that is frozen or cut off. */
const ANSWER_MS = 2000;
const LATE_TIMER_MS = 200;
const MOST_MISSED = 5;

export function answerHeartbeats(bus: Bus, process: string): void {
  bus.answer(`cloudtick.heartbeat.${process}`, () => undefined);
}

export async function answersHeartbeat(bus: Bus, process: string): Promise<boolean> {
  return (await bus.request(`cloudtick.heartbeat.${process}`, ANSWER_MS)) !== undefined;
}

/** Resolves once the process has missed several heartbeats in a row, and rejects when `signal` aborts. */
export async function untilSilent(bus: Bus, process: string, signal: AbortSignal): Promise<void> {
  for (let missed = 0; missed < MOST_MISSED; ) {
    await sleep(PAUSE_MS, undefined, { signal });
    const askedAt = performance.now();
    // While we are cut off ourselves, or too busy to hear an answer in time, silence says nothing of the other side.
    if (!bus.connected || (await answersHeartbeat(bus, process))) missed = 0;
    else if (performance.now() - askedAt < ANSWER_MS + LATE_TIMER_MS) missed++;
  }
  signal.throwIfAborted();
}
