import type { DuckDBDataChunk } from '@duckdb/node-api';
import type { bindings as Bindings } from './duckdb.ts';

/** A duckdb_string_t: the length, and then the text itself if it is short, or else where to find it. */
const CELL_BYTES = 16;
const LENGTH_BYTES = 4;

/**
 * A VARCHAR column, trimmed, with '' for NULL. The library makes a view and calls a decoder for every cell, which
 * takes most of the time of reading a trace; so short cells are read here, and one like the last is not read again.
 */
export function textsOf(bindings: typeof Bindings, rows: DuckDBDataChunk, column: number): string[] {
  const count = rows.rowCount;
  const vector = bindings.data_chunk_get_vector(rows.chunk, column);
  const validity = bindings.vector_get_validity(vector, 8 * Math.ceil(count / 64));
  const { buffer, byteOffset, byteLength } = bindings.vector_get_data(vector, CELL_BYTES * count);
  const bytes = Buffer.from(buffer, byteOffset, byteLength);
  const words = new Int32Array(buffer, byteOffset, 4 * count);
  const texts: string[] = [];
  for (let row = 0, at = 0; row < count; row++, at += 4) {
    const start = CELL_BYTES * row + LENGTH_BYTES;
    if (validity && !(validity[row >> 3] & (1 << (row & 7)))) texts.push('');
    else if (row > 0 && texts[row - 1] && isRepeat(words, at)) texts.push(texts[row - 1]);
    else if (words[at] <= CELL_BYTES - LENGTH_BYTES)
      texts.push(bytes.toString('utf8', start, start + words[at]).trim());
    else texts.push((rows.getColumnVector(column).getItem(row) as string).trim());
  }
  return texts;
}

function isRepeat(words: Int32Array, at: number): boolean {
  return (
    words[at] === words[at - 4] &&
    words[at + 1] === words[at - 3] &&
    words[at + 2] === words[at - 2] &&
    words[at + 3] === words[at - 1]
  );
}
