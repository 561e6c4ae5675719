import { RunError } from '@cloudtick/kernel';
import type { Address } from '@cloudtick/protocol';
import type { Logger } from '@cloudtick/telemetry';
import { Stage } from '@cloudtick/transport';
import { type Bus, Link } from '@cloudtick/transport/nats';
import { actorFactory, type Catalog } from '../catalog.ts';
import { getSetup } from './handover.ts';
import { subjects } from './names.ts';

/** One process's means of hosting actors. */
export interface Host {
  bus: Bus;
  /** Its name, for heartbeats. */
  process: string;
  catalog: Catalog;
  logger: Logger;
}

export class RunClosed extends RunError {}

/** Puts one actor on a stage of its own, which fails with RunClosed when the run is closed. */
export async function hostActor({ bus, catalog }: Host, run: string, epoch: number, address: Address) {
  const setup = await getSetup(bus, run);
  const link = new Link(bus, run, epoch);
  const stage = new Stage(setup, actorFactory(catalog), link.uplink);
  stage.spawn(address);
  link.listen(stage, [address]);
  const unsubscribe = bus.subscribe(subjects.close(run), () => stage.fail(new RunClosed('The run was closed.')));
  stage.failure.catch(() => {
    unsubscribe();
    link.close();
    return stage.close();
  });
  return { stage, link, spec: setup.spec };
}
