import { parentPort, workerData } from 'node:worker_threads';
import { sha256Of } from './hash.ts';

parentPort?.postMessage(await sha256Of(workerData));
