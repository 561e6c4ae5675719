import { castOf, conduct } from '@cloudtick/coordinator';
import {
  addressOf,
  Outcome,
  parseAddress,
  RunEvent,
  type ServiceName,
  Spawn,
  Submit,
  Workloads,
} from '@cloudtick/protocol';
import { watchHeartbeats } from '@cloudtick/transport/nats';
import { acceptWork, handOver } from './handover.ts';
import { type Host, hostActor } from './hosting.ts';
import { objects, subjects } from './names.ts';

const PROGRESS_EVERY_MS = 100;
const EPOCH = 1;

/** Takes submitted runs, recruits their actors and conducts them. */
export function serveCoordinator(host: Host): void {
  const { bus } = host;
  acceptWork(bus, host.process, subjects.submit, async (request) => {
    const { run } = Submit.decode(request);
    const logger = host.logger.child({ run });
    const tell = (event: RunEvent['event']) => bus.publish(subjects.events(run), RunEvent.encode({ event }).finish());
    logger.info('run started');
    coordinate(host, run, tell)
      .then(() => logger.info('run finished'))
      .catch((cause: Error) => {
        logger.error({ err: cause }, 'run failed');
        tell({ $case: 'failure', value: cause.message });
      })
      .finally(() => bus.publish(subjects.close(run), new Uint8Array(0)));
  });
}

async function coordinate(host: Host, run: string, tell: (event: RunEvent['event']) => void): Promise<void> {
  const { bus } = host;
  const { stage, link, spec } = await hostActor(host, run, EPOCH, 'coordinator');
  const over = new AbortController();
  try {
    const workloads = Workloads.decode(await bus.get(objects.workloads(run))).shards.map(({ batches }) => batches);
    link.listen(
      stage,
      workloads.map((_, shard) => addressOf('feed', shard)),
    );
    for (const address of castOf(spec).filter((member) => member !== 'coordinator')) {
      const service = parseAddress(address).role as ServiceName;
      const process = await handOver(
        bus,
        service,
        subjects.spawn(service),
        Spawn.encode({ run, epoch: EPOCH, address }).finish(),
      );
      watchHeartbeats(bus, process, service, over.signal).catch(stage.fail);
    }
    let toldAt = 0;
    const outcome = await conduct(stage, workloads, (progress) => {
      link.tick++;
      if (performance.now() - toldAt < PROGRESS_EVERY_MS) return;
      toldAt = performance.now();
      tell({ $case: 'progress', value: progress });
    });
    await bus.put(objects.outcome(run), Outcome.encode(outcome).finish());
    tell({ $case: 'outcome', value: objects.outcome(run) });
  } finally {
    over.abort();
  }
}
