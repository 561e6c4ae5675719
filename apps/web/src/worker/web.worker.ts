// The entry of the processes that do the server's work.
import type { Catalog } from '@cloudtick/engine';
import { loadCatalog } from '@cloudtick/engine/plugins';
import { errorToData } from '@cloudtick/kernel';
import { startDatabase } from '@cloudtick/workload/database';
import { Workspace } from '../workspace.ts';
import { check, describeSetup, inspect, openDraft, proposeHosts, recognise } from './inputs.ts';
import type { FromWorker, ToWorker, WorkerSetup } from './messages.ts';
import { perform, warmUp } from './perform.ts';
import { sideBySide } from './side-by-side.ts';
import { Steering } from './steering.ts';
import { view } from './views.ts';

export interface TaskContext {
  setup: WorkerSetup;
  workspace: Workspace;
  catalog: Catalog;
  steering: Steering;
}

const tasks = {
  setup: describeSetup,
  recognise,
  inspect,
  open: openDraft,
  check,
  proposeHosts,
  warmUp,
  perform,
  view,
  sideBySide,
};
export type Tasks = typeof tasks;

const setup: WorkerSetup = JSON.parse(process.argv[2]);
const workspace = new Workspace(setup.workspace, setup.hosts);
const send = (message: FromWorker) => process.send?.(message);
let catalog: Promise<Catalog> | undefined;
let latest: Steering | undefined;

process.on('message', async (message: ToWorker) => {
  if ('control' in message) return latest?.apply(message.control);
  const { id, task, input } = message;
  const steering = new Steering((progress) => send({ id, progress }));
  latest = steering;
  try {
    catalog ??= loadCatalog(setup.plugins);
    const value = await tasks[task as keyof Tasks](input as never, {
      setup,
      workspace,
      steering,
      catalog: await catalog,
    });
    send({ id, value });
  } catch (cause) {
    send({ id, error: errorToData(cause) });
  }
});
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
// Ctrl-C reaches the whole process group, and the server decides what then ends.
process.on('SIGINT', () => {});
await startDatabase();
