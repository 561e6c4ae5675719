import { on } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { DataChunk } from '@duckdb/node-bindings';
import { textsOf } from './cell-texts.ts';
import { connect } from './database.ts';

/** The rows that are fetched here while the other thread starts. */
const ROWS_MEANWHILE = 100_000;
const LONGEST_STOP_MS = 5000;

/** Some consecutive rows of a query's answer. */
export interface Chunk {
  count: number;
  /** A DOUBLE column with no NULL in it. */
  numbers(column: number): Float64Array;
  /** A VARCHAR column, trimmed, with '' for NULL. */
  texts(column: number): string[];
}

/** Streams the answer to a query. DuckDB works on the next chunk while the caller has this one. */
export async function* answerTo(sql: string): AsyncGenerator<Chunk> {
  const { duckdb, connection } = await connect();
  let upcoming: Promise<DataChunk | null> | undefined;
  try {
    // With a small buffer each fetch parses about one chunk, in step with whoever consumes them.
    await duckdb.query(connection, `SET streaming_buffer_size = '16KB'`);
    const statement = await duckdb.prepare(connection, sql);
    const result = await duckdb
      .execute_prepared_streaming(statement)
      .finally(() => duckdb.destroy_prepare_sync(statement));
    for (let chunk = await duckdb.fetch_chunk(result); chunk; chunk = await upcoming) {
      const rows = chunk;
      const count = duckdb.data_chunk_get_size(rows);
      if (count === 0) break;
      upcoming = duckdb.fetch_chunk(result);
      upcoming.catch(() => {});
      yield {
        count,
        numbers(column) {
          const bytes = duckdb.vector_get_data(duckdb.data_chunk_get_vector(rows, column), 8 * count);
          return new Float64Array(bytes.buffer, bytes.byteOffset, count);
        },
        texts: (column) => textsOf(duckdb, duckdb.data_chunk_get_vector(rows, column), count),
      };
    }
  } finally {
    await upcoming?.catch(() => {});
    duckdb.disconnect_sync(connection);
  }
}

/**
 * The same, for `width` columns of numbers. DuckDB's chunks are small and each costs a turn of the event loop, so
 * another thread fetches them and hands over several at once.
 */
export async function* joinedAnswerTo(sql: string, width: number): AsyncGenerator<Chunk> {
  const isDone = new Int32Array(new SharedArrayBuffer(4));
  const workerData = { sql: `${sql} OFFSET ${ROWS_MEANWHILE}`, width, isDone };
  const worker = new Worker(new URL('answer.worker.js', import.meta.url), {
    workerData,
    resourceLimits: { maxYoungGenerationSizeMb: 1 },
  });
  const messages = on(worker, 'message', { close: ['exit'] }) as AsyncIterable<[Float64Array[]]>;
  const exited = new Promise((resolve) => worker.once('exit', resolve));
  // DuckDB aborts the whole process if a thread is ended in the middle of a fetch, as process.exit would do.
  const stopBeforeExit = () => {
    worker.postMessage('stop');
    Atomics.wait(isDone, 0, 0, LONGEST_STOP_MS);
  };
  process.once('exit', stopBeforeExit);
  try {
    yield* answerTo(`${sql} LIMIT ${ROWS_MEANWHILE}`);
    for await (const [columns] of messages) {
      worker.postMessage('more');
      yield { count: columns[0].length, numbers: (column) => columns[column], texts: () => [] };
    }
  } finally {
    // Its errors no longer matter.
    worker.on('error', () => {}).postMessage('stop');
    await exited;
    process.off('exit', stopBeforeExit);
  }
}
