import { randomUUID } from 'node:crypto';
import { RunRecord, Wish } from '@cloudtick/protocol';
import { RunState } from '@cloudtick/protocol/control';
import { Bucket, type Bus } from '@cloudtick/transport/nats';
import { PRODUCT_VERSION } from '../version.ts';
import { subjects } from './names.ts';

const ID = /^[0-9a-f-]{36}$/;

/** The fields to change, or undefined to leave the record as it is. */
export type Change = (record: RunRecord) => Partial<RunRecord> | undefined;

export function hasEnded({ state }: RunRecord): boolean {
  return state === RunState.DONE || state === RunState.FAILED || state === RunState.CANCELLED;
}

/** Whether it has, or should have, a coordinator. */
export function isActive({ state }: RunRecord): boolean {
  return state === RunState.STARTING || state === RunState.RUNNING || state === RunState.PAUSED;
}

/** The one truth about each run and sweep, which outlasts every process. */
export class Records {
  private constructor(
    private readonly bus: Bus,
    private readonly bucket: Bucket,
  ) {}

  static async open(bus: Bus): Promise<Records> {
    return new Records(bus, await Bucket.open(bus, 'cloudtick-runs'));
  }

  async create(fields: Partial<RunRecord> & Pick<RunRecord, 'kind' | 'name' | 'plugins'>): Promise<RunRecord> {
    const record = {
      ...RunRecord.decode(new Uint8Array(0)),
      id: randomUUID(),
      version: PRODUCT_VERSION,
      state: RunState.UPLOADING,
      wish: Wish.RUN,
      submittedAtMs: Date.now(),
      updatedAtMs: Date.now(),
      ...fields,
    };
    await this.bucket.put(record.id, RunRecord.encode(record).finish());
    return record;
  }

  async get(id: string): Promise<RunRecord | undefined> {
    return (await this.read(id))?.record;
  }

  ids(): Promise<string[]> {
    return this.bucket.keys();
  }

  /** Applies `change` by compare-and-set, and returns the new record if there is one. */
  async change(id: string, change: Change, { quietly = false } = {}): Promise<RunRecord | undefined> {
    for (;;) {
      const found = await this.read(id);
      const fields = found && change(found.record);
      if (!fields) return undefined;
      const record = { ...found.record, ...fields, updatedAtMs: Date.now() };
      if (!(await this.bucket.compareAndSet(id, RunRecord.encode(record).finish(), found.revision))) continue;
      if (!quietly) this.bus.publish(subjects.changed(id));
      return record;
    }
  }

  remove(id: string): Promise<void> {
    return this.bucket.purge(id);
  }

  /** The record now, after each change, and every so often in case word of one was lost. */
  async *watch(id: string, signal?: AbortSignal, everyMs = 1000): AsyncGenerator<RunRecord | undefined, never> {
    let stale = false;
    let wake = () => {};
    const nudge = () => {
      stale = true;
      wake();
    };
    const unsubscribe = ID.test(id) ? this.bus.subscribe(subjects.changed(id), nudge) : undefined;
    const timer = setInterval(nudge, everyMs);
    signal?.addEventListener('abort', nudge);
    try {
      for (;;) {
        stale = false;
        signal?.throwIfAborted();
        yield await this.get(id);
        if (stale) continue;
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
    } finally {
      signal?.removeEventListener('abort', nudge);
      clearInterval(timer);
      unsubscribe?.();
    }
  }

  private async read(id: string): Promise<{ record: RunRecord; revision: number } | undefined> {
    const entry = ID.test(id) ? await this.bucket.get(id) : undefined;
    return entry && { record: RunRecord.decode(entry.value), revision: entry.revision };
  }
}
