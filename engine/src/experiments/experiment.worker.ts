// A thread that does whole runs for a Runner.
import { parentPort, workerData } from 'node:worker_threads';
import { RunError } from '@cloudtick/kernel';
import type { PluginFile } from '../catalog.ts';
import { loadCatalog } from '../plugins/load.ts';
import { FileCache } from '../prepare/files.ts';
import { type Batch, workThrough } from './lane.ts';

const plugins = workerData as PluginFile[];
const catalog = await loadCatalog(plugins.map(({ path }) => path));
const changed = plugins.find(({ sha256 }, at) => catalog.plugins[at].sha256 !== sha256);
if (changed) throw new RunError(`${changed.path} has changed since it was loaded.`);

const cache = new FileCache();
const stop = new AbortController();
parentPort?.on('message', (message: Batch | 'stop') => {
  if (message === 'stop') stop.abort(new RunError('The experiment was stopped.'));
  else void workThrough(message, { catalog, cache, signal: stop.signal }, (answer) => parentPort?.postMessage(answer));
});
