import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { MessageChannel, type MessagePort, Worker } from 'node:worker_threads';
import { type ErrorData, errorFromData, RunError } from '@cloudtick/kernel';
import { Offer } from '@cloudtick/protocol';
import { createLogger, type Logger, type LogLevel } from '@cloudtick/telemetry';
import { checkedHost, type Listening, serveProbes } from '@cloudtick/telemetry/probes';
import { answerHeartbeats, Bus, RENEW_LEASE_MS, renewLease, Unreachable } from '@cloudtick/transport/nats';
import { PRODUCT_VERSION } from '../version.ts';
import { type Component, subjects } from './names.ts';

const CONNECT_AGAIN_MS = 500;
/** How long runs get to save a checkpoint and move. Kubernetes kills a pod after 30 s. */
const GRACE_MS = 20_000;
/** A scrape waits this long for a busy thread, and then gets that thread's last figures. */
const METRICS_WAIT_MS = 250;

export interface ServeOptions extends Listening {
  component: Component;
  nats: string;
  logLevel: LogLevel;
  plugins: string[];
  metricsPort?: number;
  grpcPort?: number;
  grpcTls?: { cert: string; key: string };
  /** How long to wait for NATS at the start, and how long a coordinator's runs wait for a lost service. */
  patienceMs: number;
  /** How long what is left of a run stays in NATS. */
  retainMs: number;
  /** The hosts that scenarios may query. */
  allowHosts: string[];
}

/** What the thread is started with. It sends its metrics on `scrapes` when asked there. */
export type ThreadData = ServeOptions & { process: string; load: Int32Array; scrapes: MessagePort };

export type ThreadNews =
  | { kind: 'ready'; plugins: string[]; grpcPort?: number }
  | { kind: 'failed'; error: ErrorData }
  | { kind: 'lease'; lease: string | undefined }
  | { kind: 'left' };

/**
 * Runs one service until `signal` aborts. Its work is done in a worker thread while this one answers
 * heartbeats and probes, so that a busy service never looks dead.
 */
export async function serve(options: ServeOptions, signal: AbortSignal): Promise<void> {
  checkedHost(options);
  const { component, metricsPort } = options;
  const logger = await createLogger(component, options.logLevel);
  const { port1: scrapes, port2: threadEnd } = new MessageChannel();
  let bus: Bus | undefined;
  let started = false;
  const isReady = () => started && Boolean(bus?.connected) && !signal.aborted;
  const probes =
    metricsPort === undefined
      ? undefined
      : await serveProbes({
          ...options,
          port: metricsPort,
          isReady,
          metrics: await scraper(component, scrapes, isReady),
        });
  try {
    bus = await connectPatiently(options, logger, signal);
    if (!bus) return;
    const data = {
      ...options,
      process: randomUUID(),
      load: new Int32Array(new SharedArrayBuffer(4)),
      scrapes: threadEnd,
    };
    await runThread(bus, data, logger, signal, (grpcPort) => {
      started = true;
      logger.info({ process: data.process, metricsPort: probes?.port, grpcPort }, 'ready');
    });
  } finally {
    scrapes.close();
    probes?.close();
    await bus?.close();
  }
}

async function runThread(
  bus: Bus,
  data: ThreadData,
  logger: Logger,
  signal: AbortSignal,
  onReady: (grpcPort?: number) => void,
) {
  const thread = new Worker(new URL('serve.worker.js', import.meta.url), {
    workerData: data,
    transferList: [data.scrapes],
  });
  let lease: string | undefined;
  const renewing = setInterval(() => lease && renewLease(bus, lease), RENEW_LEASE_MS);
  const broken = new Promise<never>((_, reject) => {
    thread.on('error', reject).on('exit', () => reject(new RunError(`The ${data.component}'s thread has ended.`)));
    thread.on('message', (news: ThreadNews) => {
      if (news.kind === 'failed') reject(errorFromData(news.error));
      else if (news.kind === 'lease') lease = news.lease;
    });
    void bus.connection
      .closed()
      .then((cause) => reject(new RunError(`NATS has closed the connection: ${cause?.message}.`)));
  });
  const heard = <Kind extends ThreadNews['kind']>(kind: Kind) =>
    new Promise<ThreadNews & { kind: Kind }>((resolve) =>
      thread.on('message', (news) => news.kind === kind && resolve(news)),
    );
  const aborted = signal.aborted ? Promise.resolve() : once(signal, 'abort').then(() => {});
  try {
    answerHeartbeats(bus, data.process);
    const ready = await Promise.race([heard('ready'), aborted, broken]);
    if (!ready) return;
    const offer = { process: data.process, version: PRODUCT_VERSION, plugins: ready.plugins };
    const withdraw = bus.answer(subjects.offer(data.component), () =>
      Offer.encode({ ...offer, load: Atomics.load(data.load, 0) }).finish(),
    );
    await bus.flush();
    onReady(ready.grpcPort);
    await Promise.race([aborted, broken]);

    logger.info('stopping');
    withdraw();
    thread.postMessage('leave');
    await Promise.race([heard('left'), gracePeriod(bus), broken.catch(() => {})]);
  } finally {
    clearInterval(renewing);
    await thread.terminate();
  }
}

/** Without NATS nothing can be saved, so there is nothing to wait for. */
async function gracePeriod(bus: Bus): Promise<void> {
  const endsAt = performance.now() + GRACE_MS;
  while (bus.connected && performance.now() < endsAt) await sleep(CONNECT_AGAIN_MS, undefined, { ref: false });
}

/** Containers start in any order, so a server that is not up yet is waited for. */
async function connectPatiently({ nats, patienceMs }: ServeOptions, logger: Logger, signal: AbortSignal) {
  for (let tries = 0, giveUpAt = performance.now() + patienceMs; !signal.aborted; await sleep(CONNECT_AGAIN_MS)) {
    try {
      return await Bus.connect(nats, Infinity);
    } catch (cause) {
      if (!(cause instanceof Unreachable) || performance.now() > giveUpAt) throw cause;
      if (tries++ === 0) logger.warn({ reason: cause.message }, 'waiting for NATS');
    }
  }
  return undefined;
}

async function scraper(component: Component, scrapes: MessagePort, isReady: () => boolean) {
  const { processMetrics } = await import('@cloudtick/telemetry/metrics');
  const own = processMetrics(component, PRODUCT_VERSION, isReady);
  let threads = '';
  scrapes.on('message', (text) => {
    threads = text;
  });
  return async () => {
    scrapes.postMessage('metrics');
    await once(scrapes, 'message', { signal: AbortSignal.timeout(METRICS_WAIT_MS) }).catch(() => {});
    return `${await own.metrics()}\n${threads}`;
  };
}
