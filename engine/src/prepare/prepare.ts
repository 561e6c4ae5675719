import type { Outcome, RunSetup } from '@cloudtick/protocol';
import { assembleResult, type Provenance, type RunResult } from '@cloudtick/results';
import { type ScenarioSource, scenarioSchema, stemOf, type Target } from '@cloudtick/scenario';
import * as z from 'zod';
import { builtIns, type Catalog } from '../catalog.ts';
import { PRODUCT_VERSION } from '../version.ts';
import { FileCache } from './files.ts';
import { type JobOptions, type PreparedJobs, prepareJobs } from './jobs.ts';
import { preparePools } from './pools.ts';
import { preparePredictor } from './predictor.ts';
import { Preparation } from './preparation.ts';
import { route } from './routing.ts';
import { prepareScheduler, prepareSchedulerInputs } from './scheduler.ts';
import { prepareService } from './services.ts';

export interface PrepareOptions extends JobOptions {
  catalog?: Catalog;
  /** Share one between runs that read the same files. */
  cache?: FileCache;
}

/** A checked scenario with its inputs, ready for any transport. */
export interface PreparedRun {
  catalog: Catalog;
  setup: RunSetup;
  jobs: PreparedJobs;
  /** Fetched inputs by file name. */
  attachments: Record<string, string>;
  /** All that a result depends on besides its outcome. What readers counted is final only once the jobs are read. */
  describe(): Promise<{ scenario: RunResult['scenario']; provenance: Provenance }>;
  resultOf(outcome: Outcome): Promise<RunResult>;
}

export async function prepareRun(source: ScenarioSource, options: PrepareOptions = {}): Promise<PreparedRun> {
  const { catalog = builtIns, cache = new FileCache(), instances = false } = options;
  const preparation = new Preparation(source, catalog, cache);
  const { scenario, series, files } = preparation;
  for (const { path, sha256 } of catalog.plugins) preparation.addHashed(path, sha256);
  prepareScheduler(preparation);
  const stream =
    options.stream && scenario.datacenters.length <= 1 && !scenario.scheduler.qos && !scenario.scheduler.pools;
  const unrouted = await prepareSchedulerInputs(preparation, await prepareJobs(preparation, { ...options, stream }));
  const targets: Target[] = [];
  for (const index of scenario.services.keys()) targets.push(await prepareService(preparation, index));
  targets.push(...preparePools(preparation, targets));
  await preparePredictor(preparation, targets);
  const jobs = route(preparation, unrouted, targets);

  const spec = {
    scenario,
    targets,
    tasksSpanNodes: jobs.spansNodes,
    jobTypes: jobs.jobTypes,
    recordInstances: instances,
  };
  const describe = async () => ({
    scenario: z.encode(scenarioSchema, scenario),
    provenance: {
      name: stemOf(source.name),
      productVersion: PRODUCT_VERSION,
      inputs: await preparation.listInputs(),
      assumptions: [...preparation.assumptions],
    },
  });
  return {
    catalog,
    setup: { spec, series, files },
    jobs,
    attachments: preparation.attachments,
    describe,
    async resultOf(outcome) {
      const { scenario: resolved, provenance } = await describe();
      return { ...assembleResult(outcome, spec, resolved, provenance), attachments: preparation.attachments };
    },
  };
}
