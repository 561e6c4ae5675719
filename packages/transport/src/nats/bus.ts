import { setTimeout as sleep } from 'node:timers/promises';
import { RunError } from '@cloudtick/kernel';
import { connect, ErrorCode, Events, type JetStreamManager, type NatsConnection, NatsError } from 'nats';
import type { Wire } from '../link.ts';
import { natsAddress } from './address.ts';

const CONNECT_TIMEOUT_MS = 5000;
const RETRY_MS = 200;
const PING_MS = 10_000;
const DEFAULT_MAX_PAYLOAD = 1024 * 1024;
const PASSING_FAULTS: string[] = [ErrorCode.Timeout, ErrorCode.NoResponders, ErrorCode.Disconnect];
/** JetStream's codes for "temporarily unavailable", "consumer not found" and "stream not found". */
const PASSING_JETSTREAM_FAULTS = [10008, 10014, 10059];

/** The server could not be reached, as opposed to having refused us. */
export class Unreachable extends RunError {}

/** One connection to NATS, which comes back by itself after the server does. */
export class Bus implements Wire {
  connected = true;
  private readonly setUps: (() => Promise<unknown>)[] = [];

  private constructor(
    readonly connection: NatsConnection,
    readonly shown: string,
    /** How long storage may be out of reach before that is an error. */
    public patienceMs: number,
  ) {
    void this.followStatus();
  }

  static async connect(url: string, patienceMs = 60_000): Promise<Bus> {
    const { shown, options } = await natsAddress(url);
    const connection = await connect({
      ...options,
      timeout: CONNECT_TIMEOUT_MS,
      maxReconnectAttempts: -1,
      reconnectTimeWait: RETRY_MS,
      reconnectJitterTLS: RETRY_MS,
      pingInterval: PING_MS,
      noAsyncTraces: true,
    }).catch((cause: NatsError) => {
      throw connectionFault(shown, cause);
    });
    if (connection.info?.jetstream) return new Bus(connection, shown, patienceMs);
    await connection.close();
    throw new RunError(`NATS at ${shown} has no JetStream.\n  Start nats-server with -js.`);
  }

  get maxPayload(): number {
    return this.connection.info?.max_payload ?? DEFAULT_MAX_PAYLOAD;
  }

  /** Like the network, it says nothing of what it could not send. */
  publish(subject: string, bytes?: Uint8Array): void {
    if (!this.connection.isClosed()) this.connection.publish(subject, bytes);
  }

  subscribe(subject: string, handle: (bytes: Uint8Array) => void): () => void {
    const subscription = this.connection.subscribe(subject, {
      callback: (error, message) => error ?? handle(message.data),
    });
    return () => subscription.unsubscribe();
  }

  /** Answers requests. Of all who answer on one subject, each request goes to one. */
  answer(subject: string, handle: (bytes: Uint8Array) => Uint8Array | undefined | Promise<Uint8Array>): () => void {
    const subscription = this.connection.subscribe(subject, {
      queue: 'cloudtick',
      callback: async (error, message) => {
        const answer = error ? undefined : await handle(message.data);
        if (!error && message.reply) this.publish(message.reply, answer);
      },
    });
    return () => subscription.unsubscribe();
  }

  /** The answer, if one comes in time. */
  request(subject: string, timeoutMs: number, bytes?: Uint8Array): Promise<Uint8Array | undefined> {
    return this.connection.request(subject, bytes, { timeout: timeoutMs }).then(
      ({ data }) => data,
      () => undefined,
    );
  }

  manager(): Promise<JetStreamManager> {
    return this.connection.jetstreamManager({ checkAPI: false });
  }

  /** Creates a stream or the like, now and whenever the server comes back, as it may have lost its disk. */
  setUp<T>(create: () => Promise<T>): Promise<T> {
    this.setUps.push(create);
    return this.insist(create);
  }

  /** Tries a storage operation until the server is there to do it. It must be safe to repeat. */
  async insist<T>(operation: () => Promise<T>): Promise<T> {
    for (const giveUpAt = performance.now() + this.patienceMs; ; await sleep(RETRY_MS)) {
      if (this.connection.isClosed()) throw new Unreachable(`The connection to NATS at ${this.shown} is closed.`);
      try {
        if (this.connected) return await operation();
      } catch (cause) {
        if (!(cause instanceof NatsError)) throw cause;
        if (!willPass(cause))
          throw new RunError(`NATS at ${this.shown} refused: ${cause.api_error?.description ?? cause.message}.`);
      }
      if (performance.now() > giveUpAt) {
        throw new Unreachable(`NATS at ${this.shown} has not answered for ${this.patienceMs / 1000} s.`);
      }
    }
  }

  /** Resolves once the server has all that was sent, subscriptions included. */
  flush(): Promise<void> {
    return this.insist(() => this.connection.flush());
  }

  close(): Promise<void> {
    return this.connection.close();
  }

  private async followStatus(): Promise<void> {
    for await (const { type } of this.connection.status()) {
      if (type === Events.Disconnect) this.connected = false;
      if (type !== Events.Reconnect) continue;
      this.connected = true;
      void this.setUpAgain().catch(() => {});
    }
  }

  private async setUpAgain(): Promise<void> {
    for (const create of this.setUps) await this.insist(create);
  }
}

function willPass({ code, api_error }: NatsError): boolean {
  if (api_error) return PASSING_JETSTREAM_FAULTS.includes(api_error.err_code ?? 0);
  return PASSING_FAULTS.includes(code) || code === ErrorCode.ConnectionClosed;
}

function connectionFault(shown: string, { code, message }: NatsError): RunError {
  if (code === ErrorCode.AuthorizationViolation) {
    return new RunError(
      `NATS at ${shown} refused the credentials.\n  Set CLOUDTICK_NATS_USER and CLOUDTICK_NATS_PASSWORD, CLOUDTICK_NATS_TOKEN or CLOUDTICK_NATS_CREDS.`,
    );
  }
  if (code === ErrorCode.ServerOptionNotAvailable) return new RunError(`NATS at ${shown} does not offer TLS.`);
  if (/certificate|CERT|SSL|TLS/.test(`${code} ${message}`)) {
    return new RunError(
      `No TLS with NATS at ${shown}: ${message}.\n  CLOUDTICK_NATS_CA names the authority to trust; CLOUDTICK_NATS_CERT and CLOUDTICK_NATS_KEY, a client certificate.`,
    );
  }
  return new Unreachable(
    `Cannot reach NATS at ${shown}: ${message}.\n  "cloudtick cluster" starts a server with every service.`,
  );
}
