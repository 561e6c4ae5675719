// The thread in which a service's actors run.
import { parentPort, workerData } from 'node:worker_threads';
import { createLogger } from '@cloudtick/telemetry';
import { Bus } from '@cloudtick/transport/nats';
import { builtIns } from '../catalog.ts';
import { serveActors } from './actor-service.ts';
import { serveCoordinator } from './coordinator-service.ts';
import type { ServeOptions } from './serve.ts';

const { service, nats, logLevel, process } = workerData as ServeOptions & { process: string };
const host = {
  bus: await Bus.connect(nats),
  process,
  catalog: builtIns,
  logger: await createLogger(service, logLevel),
};
if (service === 'coordinator') serveCoordinator(host);
else serveActors(host, service);
await host.bus.flush();
parentPort?.postMessage('ready');
