import { on } from 'node:events';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { answerTo } from './answer.ts';
import { CHUNK_ROWS } from './database.ts';

const JOINED_ROWS = 8 * CHUNK_ROWS;
/** So many are sent before the first has been taken. */
const AHEAD = 3;

const { sql, width, isDone } = workerData as { sql: string; width: number; isDone: Int32Array };
const port = parentPort as MessagePort;
const orders = on(port, 'message');
const blankColumns = () => Array.from({ length: width }, () => new Float64Array(JOINED_ROWS));
let columns = blankColumns();
let rows = 0;
let sent = 0;

function send(): void {
  const filled = columns.map((column) => column.subarray(0, rows));
  port.postMessage(
    filled,
    filled.map(({ buffer }) => buffer),
  );
  columns = blankColumns();
  rows = 0;
}

try {
  for await (const chunk of answerTo(sql)) {
    for (const [at, column] of columns.entries()) column.set(chunk.numbers(at), rows);
    rows += chunk.count;
    if (rows + CHUNK_ROWS <= JOINED_ROWS) continue;
    send();
    if (++sent >= AHEAD && (await orders.next()).value[0] === 'stop') break;
  }
  if (rows > 0) send();
} finally {
  Atomics.store(isDone, 0, 1);
  Atomics.notify(isDone, 0);
  await orders.return?.();
}
