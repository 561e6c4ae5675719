import type { Vector } from '@duckdb/node-bindings';
import type { duckdb as DuckDB } from './duckdb.ts';

/** A duckdb_string_t: the length, and then the text itself if it is short, or else where to find it. */
const CELL_BYTES = 16;
const LENGTH_BYTES = 4;
const POINTER_AT = 8;

/** A VARCHAR column, trimmed, with '' for NULL. A short cell that is like the last is not decoded again. */
export function textsOf(duckdb: typeof DuckDB, vector: Vector, count: number): string[] {
  const validity = duckdb.vector_get_validity(vector, 8 * Math.ceil(count / 64));
  const { buffer, byteOffset, byteLength } = duckdb.vector_get_data(vector, CELL_BYTES * count);
  const bytes = Buffer.from(buffer, byteOffset, byteLength);
  const words = new Int32Array(buffer, byteOffset, 4 * count);
  const isNull = (row: number) => validity && !(validity[row >> 3] & (1 << (row & 7)));
  const isFar = (row: number) => !isNull(row) && words[4 * row] > CELL_BYTES - LENGTH_BYTES;
  /** Long texts mostly lie end to end in memory, and a fetch costs far more than a text. This takes all that do. */
  const fetchFrom = (first: number) => {
    let length = 0;
    for (let row = first; row < count; row++) {
      if (!isFar(row)) continue;
      if (!liesAfter(words, 4 * first, length, 4 * row)) break;
      length += words[4 * row];
    }
    const pointerAt = byteOffset + CELL_BYTES * first + POINTER_AT;
    return Buffer.from(duckdb.get_data_from_pointer(buffer as ArrayBuffer, pointerAt, length));
  };
  const texts: string[] = [];
  let [far, used] = [Buffer.alloc(0), 0];
  for (let row = 0, at = 0; row < count; row++, at += 4) {
    const start = CELL_BYTES * row + LENGTH_BYTES;
    if (isFar(row)) {
      if (used === far.length) [far, used] = [fetchFrom(row), 0];
      texts.push(far.toString('utf8', used, used + words[at]).trim());
      used += words[at];
    } else if (isNull(row)) texts.push('');
    else if (row > 0 && texts[row - 1] && isRepeat(words, at)) texts.push(texts[row - 1]);
    else texts.push(bytes.toString('utf8', start, start + words[at]).trim());
  }
  return texts;
}

/** Whether the cell at `second` points so many bytes past where the one at `first` does. */
function liesAfter(words: Int32Array, first: number, bytes: number, second: number): boolean {
  return words[second + 3] === words[first + 3] && words[second + 2] === words[first + 2] + bytes;
}

function isRepeat(words: Int32Array, at: number): boolean {
  return (
    words[at] === words[at - 4] &&
    words[at + 1] === words[at - 3] &&
    words[at + 2] === words[at - 2] &&
    words[at + 3] === words[at - 1]
  );
}
