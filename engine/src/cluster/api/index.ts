import { setTimeout as sleep } from 'node:timers/promises';
import { ControlServiceDefinition, HealthCheckRequest, HealthCheckResponse } from '@cloudtick/protocol/control';
import { status } from '@grpc/grpc-js';
import type { Host } from '../host.ts';
import { controlMethods } from './methods.ts';
import { type ApiOptions, ApiServer, Refusal } from './server.ts';

const [SERVING, NOT_SERVING, SERVICE_UNKNOWN] = [1, 2, 3];
const LOOK_AGAIN_MS = 500;

const messages = { requestType: HealthCheckRequest, responseType: HealthCheckResponse, requestStream: false } as const;
export const HealthDefinition = {
  fullName: 'grpc.health.v1.Health',
  methods: {
    check: { name: 'Check', ...messages, responseStream: false },
    watch: { name: 'Watch', ...messages, responseStream: true },
  },
} as const;

/** Serves the control API and the standard health service for as long as the thread lasts. Returns the port. */
export function serveApi(host: Host, options: ApiOptions, allowHosts: string[]): Promise<number> {
  const healthOf = (service: string) => {
    if (service && service !== ControlServiceDefinition.fullName) return SERVICE_UNKNOWN;
    return host.bus.connected && !host.leaving.aborted ? SERVING : NOT_SERVING;
  };
  const server = new ApiServer(options, host.logger);
  server.add(ControlServiceDefinition, controlMethods(host, allowHosts));
  server.add(
    HealthDefinition,
    {
      async check({ service }) {
        if (healthOf(service) === SERVICE_UNKNOWN) throw new Refusal(status.NOT_FOUND, 'There is no such service.');
        return { status: healthOf(service) };
      },
      async *watch({ service }, signal) {
        for (let told = 0; ; await sleep(LOOK_AGAIN_MS, undefined, { signal })) {
          if (healthOf(service) === told) continue;
          told = healthOf(service);
          yield { status: told };
        }
      },
    },
    { open: true },
  );
  return server.listen();
}
