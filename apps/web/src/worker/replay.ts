import { isDeepStrictEqual } from 'node:util';
import { prepareRun } from '@cloudtick/engine';
import { simulateInstances } from '@cloudtick/engine/workloads';
import { InputError } from '@cloudtick/kernel';
import type { RunResult } from '@cloudtick/results';
import { forLastFolder } from './last-folder.ts';
import type { TaskContext } from './web.worker.ts';

/** Runs do not record each instance, which would slow them all. A run repeats exactly, so this does it again with them. */
export const replay = forLastFolder(
  async (folder, { summary, scenario }: RunResult, { workspace, catalog }: TaskContext) => {
    // What the run fetched lies in its folder.
    const source = workspace.source({ name: summary.name, text: JSON.stringify(scenario) }, folder);
    const problem = 'its input files or Cloudtick itself have changed since it ran, so its tasks cannot be shown';
    const changed = new InputError(summary.name, problem, 'Run it again.');
    const { run, outcome } = await simulateInstances(source, { catalog, ids: false });
    const { digest, inputs } = (await run.resultOf(outcome)).summary;
    if (digest !== summary.digest) throw changed;

    let named = run.setup.spec.scenario.jobs?.trace === undefined ? run : undefined;
    /** The run with the names of its tasks, which take longer to read than all the rest of a trace. */
    const withIds = async () => {
      if (named) return named;
      const again = await prepareRun(source, { catalog, instances: true });
      if (!isDeepStrictEqual((await again.describe()).provenance.inputs, inputs)) throw changed;
      named = again;
      return named;
    };
    return { run, outcome, withIds };
  },
);
