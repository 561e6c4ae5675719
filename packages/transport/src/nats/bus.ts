import { RunError } from '@cloudtick/kernel';
import { connect, ErrorCode, type NatsConnection, type NatsError, type ObjectStore } from 'nats';

const CONNECT_TIMEOUT_MS = 3000;
const BUCKET = 'cloudtick';

/** One connection to NATS, with its object store. */
export class Bus {
  private constructor(
    private readonly connection: NatsConnection,
    private readonly store: ObjectStore,
  ) {}

  static async connect(url: string): Promise<Bus> {
    const connection = await connect({
      servers: url,
      timeout: CONNECT_TIMEOUT_MS,
      maxReconnectAttempts: -1,
      noAsyncTraces: true,
    }).catch((cause: Error) => {
      throw new RunError(
        `Cannot reach NATS at ${url}: ${cause.message}.\n  "cloudtick cluster" starts a server with every service.`,
      );
    });
    try {
      return new Bus(connection, await connection.jetstream().views.os(BUCKET));
    } catch (cause) {
      await connection.close();
      throw new RunError(
        `NATS at ${url} has no object store (${(cause as Error).message}).\n  Start nats-server with -js.`,
      );
    }
  }

  get maxPayload(): number {
    return this.connection.info?.max_payload ?? 0;
  }

  publish(subject: string, bytes: Uint8Array): void {
    this.connection.publish(subject, bytes);
  }

  /** Returns a function that ends the subscription. */
  subscribe(subject: string, handle: (bytes: Uint8Array) => void): () => void {
    const subscription = this.connection.subscribe(subject, {
      callback: (error, message) => error ?? handle(message.data),
    });
    return () => subscription.unsubscribe();
  }

  /** Answers requests. Of all who answer on one subject, each request goes to one. */
  answer(subject: string, handle: (bytes: Uint8Array) => Uint8Array | Promise<Uint8Array>): void {
    this.connection.subscribe(subject, {
      queue: 'cloudtick',
      callback: async (error, message) => error ?? message.respond(await handle(message.data)),
    });
  }

  /** The answer, or why there is none. */
  async request(subject: string, bytes: Uint8Array, timeoutMs: number): Promise<Uint8Array | 'nobody' | 'silence'> {
    try {
      return (await this.connection.request(subject, bytes, { timeout: timeoutMs })).data;
    } catch (cause) {
      return (cause as NatsError).code === ErrorCode.NoResponders ? 'nobody' : 'silence';
    }
  }

  async put(name: string, bytes: Uint8Array): Promise<void> {
    await this.store.putBlob({ name }, bytes);
  }

  async get(name: string): Promise<Uint8Array> {
    const bytes = await this.store.getBlob(name);
    if (!bytes) throw new RunError(`The object "${name}" is missing from NATS.`);
    return bytes;
  }

  async delete(name: string): Promise<void> {
    await this.store.delete(name);
  }

  /** Resolves once the server has all that was sent, subscriptions included. */
  flush(): Promise<void> {
    return this.connection.flush();
  }

  close(): Promise<void> {
    return this.connection.close();
  }
}
