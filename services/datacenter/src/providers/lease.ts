import type { Provider } from './provider.ts';

export interface Lease {
  /** Empty once it has been given up. */
  holder: string;
  durationMs: number;
  /** Differs after every write. */
  version: string;
}

export interface LeaseStore {
  read(): Promise<Lease | undefined>;
  write(holder: string, durationMs: number, previous: Lease | undefined): Promise<void>;
  /**
   * For a store whose writes are unconditional: the longest that a rival's write can be on its way.
   * A new claim counts only if it still stands after this long, as in Fischer's mutual exclusion.
   */
  confirmAfterMs?: number;
}

/** A lease lapses once we have watched it stand still for its duration, so no two clocks are compared. */
export function claimIn(store: LeaseStore): Provider['claim'] {
  let seen = { version: '', atMs: 0 };
  let confirmedAtMs = 0;
  return async (holder, durationMs) => {
    const askedAtMs = performance.now();
    const lease = await store.read();
    if (lease && lease.version !== seen.version) seen = { version: lease.version, atMs: performance.now() };
    const isOurs = lease?.holder === holder;
    if (!isOurs && lease?.holder && askedAtMs - seen.atMs <= lease.durationMs) return lease.holder;
    if (durationMs === 0) {
      if (isOurs) await store.write('', 0, lease);
      return '';
    }
    if (isOurs && askedAtMs < confirmedAtMs) return '';
    await store.write(holder, durationMs, lease);
    if (isOurs || store.confirmAfterMs === undefined) return holder;
    confirmedAtMs = performance.now() + store.confirmAfterMs;
    return '';
  };
}
