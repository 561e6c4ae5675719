import { type AtRest, castOf, conduct } from '@cloudtick/coordinator';
import type { Outcome } from '@cloudtick/protocol';
import { Stage } from '@cloudtick/transport';
import { actorFactory } from './catalog.ts';
import type { PreparedRun } from './prepare/prepare.ts';

/** Runs every actor on one stage. */
export async function runInProcess({ setup, catalog, jobs }: PreparedRun, atRest?: AtRest): Promise<Outcome> {
  const stage = new Stage(setup, actorFactory(catalog));
  try {
    for (const address of castOf(setup.spec)) stage.spawn(address);
    return await conduct(stage, jobs.batches(), atRest);
  } finally {
    await stage.close();
  }
}
