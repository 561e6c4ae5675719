import { readFile } from 'node:fs/promises';
import { ProviderServiceDefinition } from '@cloudtick/protocol/provider';
import { asInputError, LIMITS } from '@cloudtick/scenario';
import type { ProviderBlock } from '@cloudtick/scenario/provider';
import { grpcMethods, type MessageOf } from '@cloudtick/transport/grpc';
import { Client, credentials, Metadata, status } from '@grpc/grpc-js';
import { quotable } from './answers.ts';
import { CloudError, type Provider, type Trouble } from './provider.ts';
import { bearerFrom } from './token.ts';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\]):\d+$/;

const TROUBLES: Partial<Record<status, Trouble>> = {
  [status.INVALID_ARGUMENT]: 'refused',
  [status.NOT_FOUND]: 'refused',
  [status.PERMISSION_DENIED]: 'refused',
  [status.UNAUTHENTICATED]: 'refused',
  [status.UNIMPLEMENTED]: 'refused',
  [status.RESOURCE_EXHAUSTED]: 'throttled',
  [status.ABORTED]: 'changed',
};

type Methods = typeof ProviderServiceDefinition.methods;

export async function grpcProvider(block: Extract<ProviderBlock, { kind: 'grpc' }>): Promise<Provider> {
  const { address, target, caFile, tokenFile, tls = caFile !== undefined || !LOOPBACK.test(address) } = block;
  if (tokenFile && !tls && !LOOPBACK.test(address))
    throw new CloudError('refused', 'a token may leave this machine only over TLS');
  const authority = caFile ? await readFile(caFile).catch(asInputError(caFile)) : undefined;
  const client = new Client(address, tls ? credentials.createSsl(authority) : credentials.createInsecure());
  const methods = grpcMethods(ProviderServiceDefinition);

  async function call<Name extends keyof Methods>(
    name: Name,
    request: MessageOf<Methods[Name]['requestType']>,
  ): Promise<MessageOf<Methods[Name]['responseType']>> {
    const { path, requestSerialize, responseDeserialize } = methods[name];
    const authorization = tokenFile && (await bearerFrom(tokenFile));
    const metadata = new Metadata();
    if (authorization) metadata.set('authorization', authorization);
    return new Promise((resolve, reject) => {
      client.makeUnaryRequest(
        path,
        requestSerialize,
        responseDeserialize,
        request,
        metadata,
        { deadline: Date.now() + block.timeout },
        (error, response) => {
          if (!error) return resolve(response);
          const message = `the adapter at ${address} gave ${status[error.code]}: ${quotable(error.details, authorization)}`;
          reject(new CloudError(TROUBLES[error.code] ?? 'failed', message));
        },
      );
    });
  }

  return {
    description: `${target} through the adapter at ${address}`,
    async read() {
      const size = await call('read', { target });
      if (Math.max(size.replicas, size.ready) <= LIMITS.replicas) return { ...size, handsOff: quotable(size.handsOff) };
      throw new CloudError('refused', `the adapter's size is past the limit of ${LIMITS.replicas} replicas`);
    },
    async scale(from, to) {
      await call('scale', { target, from, to });
    },
    claim: async (holder, durationMs) => (await call('claim', { target, holder, durationMs })).holder,
    close: () => client.close(),
  };
}
