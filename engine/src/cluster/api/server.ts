import { readFile } from 'node:fs/promises';
import { isIPv6 } from 'node:net';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { InputError, RunError } from '@cloudtick/kernel';
import { asInputError } from '@cloudtick/scenario';
import type { Logger } from '@cloudtick/telemetry';
import { checkedHost, isAuthorised, type Listening } from '@cloudtick/telemetry/probes';
import { type Definition, grpcMethods, type MessageOf } from '@cloudtick/transport/grpc';
import {
  type Metadata,
  Server,
  ServerCredentials,
  type ServerUnaryCall,
  type ServerWritableStream,
  type sendUnaryData,
  status,
} from '@grpc/grpc-js';

const LARGEST_REQUEST_BYTES = 256 * 1024 * 1024;

export interface ApiOptions extends Listening {
  port: number;
  /** The files of a certificate and its key, for TLS. */
  tls?: { cert: string; key: string };
}

/** For each method, a function that returns its answer or generates its stream. `signal` aborts if the caller leaves. */
export type Handlers<D extends Definition> = {
  [Name in keyof D['methods']]: (
    request: MessageOf<D['methods'][Name]['requestType']>,
    signal: AbortSignal,
  ) => D['methods'][Name]['responseStream'] extends true
    ? AsyncIterable<MessageOf<D['methods'][Name]['responseType']>>
    : Promise<MessageOf<D['methods'][Name]['responseType']>>;
};

export class Refusal extends Error {
  constructor(
    readonly code: status,
    message: string,
  ) {
    super(message);
  }
}

type Call = ServerUnaryCall<never, unknown> | ServerWritableStream<never, unknown>;

/** A gRPC server whose methods are async functions, and whose errors become statuses. */
export class ApiServer {
  private readonly server = new Server({ 'grpc.max_receive_message_length': LARGEST_REQUEST_BYTES });

  constructor(
    private readonly options: ApiOptions,
    private readonly logger: Logger,
  ) {}

  /** An `open` service needs no token. */
  add<D extends Definition>(definition: D, handlers: Handlers<D>, { open = false } = {}): void {
    const methods = Object.entries(definition.methods).map(([name, { responseStream }]) => {
      const start = (call: Call) => {
        if (!open) this.checkToken(call.metadata);
        const gone = new AbortController();
        call.on('cancelled', () => gone.abort(new Refusal(status.CANCELLED, 'The caller has left.')));
        return handlers[name](call.request, gone.signal);
      };
      const unary = (call: Call, respond: sendUnaryData<unknown>) =>
        (async () => start(call))().then(
          (answer) => respond(null, answer),
          (cause) => respond(this.statusOf(cause)),
        );
      return [name, responseStream ? (call: ServerWritableStream<never, unknown>) => this.stream(call, start) : unary];
    });
    this.server.addService(grpcMethods(definition), Object.fromEntries(methods));
  }

  /** Returns the port. */
  async listen(): Promise<number> {
    const { port, tls } = this.options;
    const host = checkedHost(this.options);
    const read = (file: string) => readFile(file).catch(asInputError(file));
    const credentials = tls
      ? ServerCredentials.createSsl(null, [{ cert_chain: await read(tls.cert), private_key: await read(tls.key) }])
      : ServerCredentials.createInsecure();
    const bind = promisify(this.server.bindAsync.bind(this.server));
    return bind(`${isIPv6(host) ? `[${host}]` : host}:${port}`, credentials).catch((cause: Error) => {
      throw new RunError(`The control API cannot listen on port ${port}: ${cause.message}`);
    });
  }

  private async stream(call: ServerWritableStream<never, unknown>, start: (call: Call) => unknown): Promise<void> {
    const gone = new AbortController();
    call.on('cancelled', () => gone.abort());
    try {
      await pipeline(Readable.from(start(call) as AsyncIterable<unknown>), call, { end: false, signal: gone.signal });
      call.end();
    } catch (cause) {
      if (!call.cancelled) call.emit('error', this.statusOf(cause));
    }
  }

  private checkToken(metadata: Metadata): void {
    if (isAuthorised(this.options, metadata.get('authorization')[0]?.toString())) return;
    throw new Refusal(status.UNAUTHENTICATED, 'Send the token as "authorization: Bearer TOKEN".');
  }

  private statusOf(cause: unknown): { code: status; details: string } {
    if (cause instanceof Refusal) return { code: cause.code, details: cause.message };
    if (cause instanceof InputError) return { code: status.INVALID_ARGUMENT, details: cause.message };
    if (cause instanceof RunError) return { code: status.UNAVAILABLE, details: cause.message };
    this.logger.error({ err: cause }, 'a call failed');
    return { code: status.INTERNAL, details: "The call failed. The coordinator's log says why." };
  }
}
