import { setTimeout as sleep } from 'node:timers/promises';
import { RecordKind, type RunRecord } from '@cloudtick/protocol';
import { forget } from './connection.ts';
import type { Host } from './host.ts';
import { hasEnded, isActive } from './records.ts';

/**
 * Goes through the records until the process leaves. It removes what nobody has touched for `retainMs`,
 * and shows the rest to `visit`.
 */
export async function patrol(
  host: Host,
  { everyMs, retainMs }: { everyMs: number; retainMs: number },
  visit?: (record: RunRecord) => Promise<void>,
): Promise<void> {
  /** A run that has ended is not read again until it is due to go. */
  let restsUntil = new Map<string, number>();
  const look = async (id: string): Promise<[string, number]> => {
    const dueAt = restsUntil.get(id) ?? 0;
    const record = Date.now() < dueAt ? undefined : await host.records.get(id);
    if (!record) return [id, dueAt];
    const expiresAt = record.updatedAtMs + retainMs;
    // A run that waits for a coordinator is kept however long the cluster has been down.
    const isWanted = record.kind === RecordKind.RUN && isActive(record);
    if (Date.now() < expiresAt || isWanted) await visit?.(record);
    else {
      await forget(host, id);
      host.logger.info({ run: id }, 'old run removed');
    }
    return [id, hasEnded(record) ? expiresAt : 0];
  };
  while (!host.leaving.aborted) {
    try {
      restsUntil = new Map(await Promise.all((await host.records.ids()).map(look)));
    } catch (err) {
      host.logger.error({ err }, 'patrol failed');
    }
    await sleep(everyMs);
  }
}
