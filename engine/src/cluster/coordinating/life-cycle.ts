import { type RunRecord, Wish } from '@cloudtick/protocol';
import { RunState } from '@cloudtick/protocol/control';
import type { Host } from '../host.ts';
import { objects } from '../names.ts';
import { Unserved } from '../offers.ts';
import { hasEnded, isActive } from '../records.ts';
import { Lost } from '../recruit.ts';
import { Epoch, Released } from './epoch.ts';

/** A run that brings down a process each time must not do so for ever. */
const MOST_STARTS = 20;

/** Takes the run over from the epoch that `seen` shows, and conducts it through as many more as it needs. */
export async function conductRun(host: Host, seen: RunRecord, patienceMs: number): Promise<void> {
  const { records, store, metrics } = host;
  const logger = host.logger.child({ run: seen.id });
  for (let last: RunRecord | undefined = seen; last && isActive(last) && !host.leaving.aborted; ) {
    const held = await claim(host, last, patienceMs);
    if (!held) return;
    logger.info({ epoch: held.epoch, fromStep: held.checkpointSteps }, held.epoch > 1 ? 'run resumed' : 'run started');
    if (last === seen && (seen.owner || seen.problem)) metrics.recoveries.inc();

    const epoch = new Epoch(host, held);
    const attempt =
      held.starts > MOST_STARTS
        ? Promise.reject(
            new Unserved(`The run has started ${MOST_STARTS} times without reaching a checkpoint. ${held.problem}`),
          )
        : epoch.run();
    const cause: Error | undefined = await attempt.then(
      () => undefined,
      (error) => error,
    );
    last = await epoch.change((now) => ({ ...ending(now, cause), owner: '' }));

    if (cause instanceof Lost) metrics.recoveries.inc();
    if (last?.state === RunState.DONE) logger.info('run finished');
    else logger[last?.state === RunState.FAILED ? 'error' : 'warn']({ reason: cause?.message }, 'epoch ended');
    if (last && !isActive(last)) metrics.runsEnded.inc({ state: RunState[last.state].toLowerCase() });
    const now = last ?? (await records.get(seen.id));
    if (!now || hasEnded(now)) await store.remove(objects.working(seen.id));
  }
}

function claim({ records, process }: Host, { id, epoch }: RunRecord, patienceMs: number) {
  return records.change(id, (now) =>
    now.epoch === epoch && isActive(now)
      ? { epoch: epoch + 1, owner: process, state: RunState.STARTING, starts: now.starts + 1, patienceMs }
      : undefined,
  );
}

function ending({ wish, epoch }: RunRecord, cause: Error | undefined): Partial<RunRecord> {
  if (!cause) return { state: RunState.DONE, problem: '' };
  const goesOn = wish === Wish.STOP ? RunState.STOPPED : RunState.STARTING;
  if (cause instanceof Released) return { state: goesOn, problem: '' };
  if (cause instanceof Lost) return { state: goesOn, problem: cause.message };
  return { state: cause instanceof Unserved && epoch > 1 ? RunState.STOPPED : RunState.FAILED, problem: cause.message };
}
