// The thread in which a service does its work.
import { once, setMaxListeners } from 'node:events';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { errorToData } from '@cloudtick/kernel';
import { createLogger } from '@cloudtick/telemetry';
import { workMetrics } from '@cloudtick/telemetry/metrics';
import { loadCatalog } from '../plugins/load.ts';
import { serveActors } from './actor-service.ts';
import { openCluster } from './connection.ts';
import { serveCoordinator } from './coordinating/service.ts';
import type { Host } from './host.ts';
import { pluginsOf } from './offers.ts';
import { patrol } from './patrol.ts';
import type { ThreadData, ThreadNews } from './serve.ts';

const COORDINATOR_PATROL_MS = 700;
const WORKER_PATROL_MS = 60_000;

const options = workerData as ThreadData;
const parent = parentPort as MessagePort;
const tell = (news: ThreadNews) => parent.postMessage(news);
const inHand = new Set<Promise<unknown>>();
const leave = new AbortController();
setMaxListeners(0, leave.signal);

async function openHost(): Promise<Host> {
  const { component, process, load, scrapes } = options;
  const metrics = workMetrics(component);
  scrapes.on('message', async () => scrapes.postMessage(await metrics.registry.metrics()));
  const count = () => metrics.hosted.set(Atomics.store(load, 0, inHand.size));
  return {
    catalog: await loadCatalog(options.plugins),
    ...(await openCluster(options.nats, Infinity)),
    process,
    metrics,
    logger: await createLogger(component, options.logLevel),
    leaving: leave.signal,
    hold(work) {
      const held = work.catch(() => {}).finally(() => inHand.delete(held) && count());
      inHand.add(held);
      count();
    },
  };
}

/** Returns the control API's port, if it has one. */
async function startService(host: Host): Promise<number | undefined> {
  const { component, retainMs, grpcPort, grpcTls, allowHosts } = options;
  if (component === 'worker') {
    const { serveWorker } = await import('../sweep/worker-service.ts');
    await serveWorker(host, allowHosts, (lease) => tell({ kind: 'lease', lease }));
    void patrol(host, { everyMs: WORKER_PATROL_MS, retainMs });
  } else if (component === 'coordinator') {
    void patrol(host, { everyMs: COORDINATOR_PATROL_MS, retainMs }, serveCoordinator(host, options));
    if (grpcPort === undefined) return undefined;
    const { serveApi } = await import('./api/index.ts');
    return serveApi(host, { ...options, port: grpcPort, tls: grpcTls }, allowHosts);
  } else serveActors(host);
  return undefined;
}

try {
  const host = await openHost();
  const grpcPort = await startService(host);
  await host.bus.flush();
  tell({ kind: 'ready', plugins: pluginsOf(host.catalog), grpcPort });
  await once(parent, 'message');
  leave.abort();
  while (inHand.size > 0) await Promise.all(inHand);
  await host.bus.flush();
  tell({ kind: 'left' });
} catch (cause) {
  tell({ kind: 'failed', error: errorToData(cause) });
}
