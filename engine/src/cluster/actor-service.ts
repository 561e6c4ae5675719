import { type ServiceName, Spawn } from '@cloudtick/protocol';
import { acceptWork } from './handover.ts';
import { type Host, hostActor, RunClosed } from './hosting.ts';
import { subjects } from './names.ts';

/** Hosts this service's actor for any run whose coordinator asks. */
export function serveActors(host: Host, service: ServiceName): void {
  acceptWork(host.bus, host.process, subjects.spawn(service), async (request) => {
    const { run, epoch, address } = Spawn.decode(request);
    const logger = host.logger.child({ run, address });
    const { stage, link } = await hostActor(host, run, epoch, address);
    logger.info('actor started');
    stage.failure.catch((cause: Error) => {
      if (cause instanceof RunClosed) return logger.info('actor closed');
      logger.error({ err: cause }, 'actor failed');
      link.reportFailure(address, cause.message);
    });
  });
}
