// An adapter for the `grpc` provider. Its fleets exist only in memory: put your own cloud in their place.
// Usage: node examples/live/adapter.js [PORT]
import { fileURLToPath } from 'node:url';
import { Server, ServerCredentials, status } from '@grpc/grpc-js';
import protobuf from 'protobufjs';

const fleets = new Map([['web', { replicas: 2, holder: '', claimedUntilMs: 0 }]]);

const calls = {
  Read: ({ replicas }) => ({ replicas, ready: replicas }),

  Scale(fleet, { from, to }) {
    if (fleet.replicas !== from) throw { code: status.ABORTED, details: `the size is now ${fleet.replicas}` };
    fleet.replicas = to;
    return {};
  },

  Claim(fleet, { holder, durationMs }) {
    if (fleet.holder === holder || performance.now() >= fleet.claimedUntilMs) {
      fleet.holder = durationMs > 0 ? holder : '';
      fleet.claimedUntilMs = performance.now() + durationMs;
    }
    return { holder: fleet.holder };
  },
};

const proto = await protobuf.load(fileURLToPath(new URL('../../proto/cloudtick/v1/provider.proto', import.meta.url)));
const server = new Server();
for (const method of proto.resolveAll().lookupService('ProviderService').methodsArray) {
  const answer = ({ request }, respond) => {
    const fleet = fleets.get(request.target);
    if (!fleet) return respond({ code: status.NOT_FOUND, details: 'no such fleet' });
    try {
      respond(null, calls[method.name](fleet, request));
    } catch (error) {
      respond(error);
    }
  };
  const encode = (response) => method.resolvedResponseType.encode(response).finish();
  const decode = (bytes) => method.resolvedRequestType.decode(bytes);
  server.register(`/cloudtick.v1.ProviderService/${method.name}`, answer, encode, decode, 'unary');
}
server.bindAsync(`127.0.0.1:${process.argv[2] ?? 50051}`, ServerCredentials.createInsecure(), (error, port) => {
  if (error) throw error;
  console.log(`Listening on 127.0.0.1:${port}`);
});
