import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { ServiceName } from '@cloudtick/protocol';
import { createLogger, type LogLevel } from '@cloudtick/telemetry';
import { answerHeartbeats, Bus } from '@cloudtick/transport/nats';

export interface ServeOptions {
  service: ServiceName;
  nats: string;
  logLevel: LogLevel;
}

/**
 * Runs one service until `signal` aborts. Its actors run in a worker thread while this one answers
 * heartbeats, so that a busy service never looks dead.
 */
export async function serve(options: ServeOptions, signal: AbortSignal): Promise<void> {
  const process = randomUUID();
  const logger = await createLogger(options.service, options.logLevel);
  const bus = await Bus.connect(options.nats);
  answerHeartbeats(bus, process);
  const worker = new Worker(new URL('serve.worker.js', import.meta.url), { workerData: { ...options, process } });
  try {
    await once(worker, 'message');
    logger.info({ process }, 'ready');
    await Promise.race([signal.aborted || once(signal, 'abort'), once(worker, 'exit')]);
    logger.info('stopping');
  } finally {
    await worker.terminate();
    await bus.close();
  }
}
