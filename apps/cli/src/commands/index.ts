import { addCluster } from './cluster.ts';
import { addInit } from './init.ts';
import { addRun } from './run.ts';
import { addServe } from './serve.ts';

/** In the order of `--help`. Each loads what it needs only when it is chosen, so that start-up stays short. */
export const commands = [addRun, addInit, addServe, addCluster];
