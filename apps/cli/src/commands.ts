import { addCluster } from './commands/cluster.ts';
import { addCompare } from './commands/compare.ts';
import { addForecast } from './commands/forecast.ts';
import { addGenerate } from './commands/generate.ts';
import { addInit } from './commands/init.ts';
import { addInspect } from './commands/inspect.ts';
import { addLive } from './commands/live.ts';
import { addReplay } from './commands/replay.ts';
import { addRun } from './commands/run.ts';
import { addServe } from './commands/serve.ts';
import { addSweep } from './commands/sweep.ts';
import { addTune } from './commands/tune.ts';
import { addUi } from './commands/ui.ts';
import { addValidate } from './commands/validate.ts';

/** In the order of `--help`. Each loads what it needs only when it is chosen, so that start-up stays short. */
export const commands = [
  addRun,
  addCompare,
  addTune,
  addSweep,
  addGenerate,
  addValidate,
  addInspect,
  addForecast,
  addLive,
  addReplay,
  addUi,
  addInit,
  addServe,
  addCluster,
];
