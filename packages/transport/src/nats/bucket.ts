import type { JetStreamManager, KV, NatsError } from 'nats';
import type { Bus } from './bus.ts';

const WRONG_LAST_SEQUENCE = 10071;

/** A JetStream key-value bucket whose every operation outlasts a restart of the server. Keys are dotted. */
export class Bucket {
  private constructor(
    private readonly bus: Bus,
    private readonly name: string,
    private readonly kv: KV,
    private readonly manager: JetStreamManager,
  ) {}

  /** A `bulk` bucket is faster to read, but a replica that answers may lag behind a write. */
  static async open(bus: Bus, name: string, { bulk = false } = {}): Promise<Bucket> {
    const kv = await bus.setUp(() => bus.connection.jetstream().views.kv(name, { history: 1, allow_direct: bulk }));
    return new Bucket(bus, name, kv, await bus.manager());
  }

  async get(key: string): Promise<{ value: Uint8Array; revision: number } | undefined> {
    const entry = await this.bus.insist(() => this.kv.get(key));
    return entry?.operation === 'PUT' ? entry : undefined;
  }

  async put(key: string, bytes: Uint8Array): Promise<void> {
    await this.bus.insist(() => this.kv.put(key, bytes));
  }

  /** Writes only if the key is still at `revision`, which is 0 for a new key. */
  compareAndSet(key: string, bytes: Uint8Array, revision: number): Promise<boolean> {
    return this.bus.insist(() =>
      this.kv.put(key, bytes, { previousSeq: revision }).then(
        () => true,
        (cause: NatsError) => (cause.api_error?.err_code === WRONG_LAST_SEQUENCE ? false : Promise.reject(cause)),
      ),
    );
  }

  /** `pattern` may have NATS wildcards. */
  async keys(pattern = '>'): Promise<string[]> {
    const subjects = await subjectsIn(this.bus, `KV_${this.name}`, this.subject(pattern));
    return subjects.map((subject) => subject.slice(this.subject('').length));
  }

  /** Removes what matches, leaving no marker behind. */
  async purge(pattern: string): Promise<void> {
    await this.bus.insist(() => this.manager.streams.purge(`KV_${this.name}`, { filter: this.subject(pattern) }));
  }

  private subject(key: string): string {
    return `$KV.${this.name}.${key}`;
  }
}

/** The subjects that match `pattern` and hold a message. */
export async function subjectsIn(bus: Bus, stream: string, pattern: string): Promise<string[]> {
  const { streams } = await bus.manager();
  const { state } = await bus.insist(() => streams.info(stream, { subjects_filter: pattern }));
  return Object.keys(state.subjects ?? {});
}
