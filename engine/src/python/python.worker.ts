// Owns a Python child and its pipe, so that the thread which calls it can simply wait.
import { spawn } from 'node:child_process';
import type { Duplex } from 'node:stream';
import { workerData } from 'node:worker_threads';
import { DESCRIPTORS } from '@cloudtick/protocol/descriptors';
import { formatDuration } from '@cloudtick/scenario/units';
import type { Answer, RelaySetup } from './child.ts';

const LENGTH_BYTES = 4;
/** How long a hung child gets to print where it is. */
const LAST_WORDS_MS = 2000;

const { command, script, timeoutMs, port, answered } = workerData as RelaySetup;
// Whatever the plug-in prints goes to stderr, as stdout is for results. A fixed hash seed fixes the order of sets.
const child = spawn(command, ['-B', '-u', script], {
  stdio: ['ignore', 2, 2, 'pipe'],
  env: { ...process.env, PYTHONHASHSEED: '0' },
});
const pipe = child.stdio[3] as Duplex;
/** A saved model can be large, so its chunks are joined only once. */
let reply = { chunks: [] as Buffer[], bytes: 0, length: Infinity };
let watchdog: NodeJS.Timeout | undefined;
let death: string | undefined;
let hasHung = false;

function send(frame: Uint8Array): void {
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeUInt32LE(frame.length);
  pipe.write(Buffer.concat([length, frame]));
}

function answer(outcome: Answer): void {
  if (!watchdog) return;
  clearTimeout(watchdog);
  watchdog = undefined;
  port.postMessage(outcome);
  Atomics.store(answered, 0, 1);
  Atomics.notify(answered, 0);
}

function died(how: string): void {
  death ??= how;
  answer(death);
}

function endHang(): void {
  hasHung = true;
  child.kill('SIGTERM');
  setTimeout(() => child.kill('SIGKILL'), LAST_WORDS_MS);
}

child.on('error', ({ code }: NodeJS.ErrnoException) =>
  died(`"${command}" could not be started (${code}). Set CLOUDTICK_PYTHON to your Python.`),
);
child.on('exit', (status, signal) => {
  const hang = `Python did not answer within ${formatDuration(timeoutMs)}. If it needs longer, set CLOUDTICK_PYTHON_TIMEOUT.`;
  died(hasHung ? hang : `Python ${signal ? `was ended by ${signal}` : `exited with status ${status}`}.`);
});
// The exit says more than a broken pipe does.
pipe.on('error', () => {});
pipe.on('data', (chunk: Buffer) => {
  reply.chunks.push(chunk);
  reply.bytes += chunk.length;
  if (reply.length === Infinity && reply.bytes >= LENGTH_BYTES) {
    reply.length = Buffer.concat(reply.chunks, LENGTH_BYTES).readUInt32LE();
  }
  if (reply.bytes < LENGTH_BYTES + reply.length) return;
  // A copy, or the whole of the pool that small buffers share would be posted.
  answer(new Uint8Array(Buffer.concat(reply.chunks).subarray(LENGTH_BYTES)));
  reply = { chunks: [], bytes: 0, length: Infinity };
});
port.on('message', (frame: Uint8Array) => {
  watchdog = setTimeout(endHang, timeoutMs);
  if (death) answer(death);
  else send(frame);
});
send(Buffer.from(DESCRIPTORS, 'base64'));
