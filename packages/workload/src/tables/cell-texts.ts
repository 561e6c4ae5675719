import type { Vector } from '@duckdb/node-bindings';
import type { duckdb as DuckDB } from './duckdb.ts';

/** A duckdb_string_t: the length, and then the text itself if it is short, or else where to find it. */
const CELL_BYTES = 16;
const LENGTH_BYTES = 4;
const POINTER_AT = 8;

/** A VARCHAR column, trimmed, with '' for NULL. A cell that is like the last is not decoded again. */
export function textsOf(duckdb: typeof DuckDB, vector: Vector, count: number): string[] {
  const validity = duckdb.vector_get_validity(vector, 8 * Math.ceil(count / 64));
  const { buffer, byteOffset, byteLength } = duckdb.vector_get_data(vector, CELL_BYTES * count);
  const bytes = Buffer.from(buffer, byteOffset, byteLength);
  const words = new Int32Array(buffer, byteOffset, 4 * count);
  const texts: string[] = [];
  for (let row = 0, at = 0; row < count; row++, at += 4) {
    const start = CELL_BYTES * row + LENGTH_BYTES;
    if (validity && !(validity[row >> 3] & (1 << (row & 7)))) texts.push('');
    else if (row > 0 && texts[row - 1] && isRepeat(words, at)) texts.push(texts[row - 1]);
    else if (words[at] <= CELL_BYTES - LENGTH_BYTES)
      texts.push(bytes.toString('utf8', start, start + words[at]).trim());
    else {
      const far = duckdb.get_data_from_pointer(
        buffer as ArrayBuffer,
        byteOffset + CELL_BYTES * row + POINTER_AT,
        words[at],
      );
      texts.push(Buffer.from(far).toString().trim());
    }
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
