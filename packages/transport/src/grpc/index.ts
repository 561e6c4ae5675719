import type { ServiceDefinition } from '@grpc/grpc-js';

interface Codec {
  encode(message: never): { finish(): Uint8Array };
  decode(bytes: Uint8Array): unknown;
}

/** A service as it is generated from proto/. */
export interface Definition {
  fullName: string;
  methods: Record<
    string,
    { name: string; requestType: Codec; responseType: Codec; requestStream: boolean; responseStream: boolean }
  >;
}

export type MessageOf<C extends Codec> = ReturnType<C['decode']>;

/** The same service in the form that grpc-js takes, for a server or a client. */
export function grpcMethods({ fullName, methods }: Definition): ServiceDefinition {
  const entries = Object.entries(methods).map(
    ([key, { name, requestType, responseType, requestStream, responseStream }]) => [
      key,
      {
        path: `/${fullName}/${name}`,
        requestStream,
        responseStream,
        requestSerialize: (message: never) => Buffer.from(requestType.encode(message).finish()),
        requestDeserialize: (bytes: Buffer) => requestType.decode(bytes),
        responseSerialize: (message: never) => Buffer.from(responseType.encode(message).finish()),
        responseDeserialize: (bytes: Buffer) => responseType.decode(bytes),
      },
    ],
  );
  return Object.fromEntries(entries);
}
