import { expect, test } from 'vitest';
import { textsOf } from './cell-texts.ts';
import { connect } from './database.ts';
import { bindings } from './duckdb.ts';

test('gives what the library gives, for short, long, repeated and missing cells', async () => {
  const cells = `['a', 'a', NULL, 'a', ' é€ ', '', 'twelve bytes', 'twelve bytez', 'thirteen bytes', 'thirteen bytez']`;
  const connection = await connect();
  const result = await connection.run(`SELECT ${cells}[1 + (hash(range) % 10)::INT] FROM range(2000)`);
  const rows = await result.fetchChunk();
  expect(textsOf(bindings, rows, 0)).toEqual(rows.getColumnValues(0).map((cell) => cell?.trim() ?? ''));
  connection.closeSync();
});
