import { expect, test } from 'vitest';
import { textsOf } from './cell-texts.ts';
import { connect, quoteText } from './database.ts';

test('reads short, long, repeated and missing cells', async () => {
  const kinds = ['a', null, ' é€ ', '', 'twelve bytes', 'twelve bytez', 'thirteen bytes', ' €€€€€ '];
  const cells = kinds.flatMap((first) => kinds.flatMap((second) => [first, second]));
  const { duckdb, connection } = await connect();
  const list = cells.map((cell) => (cell === null ? 'NULL' : quoteText(cell)));
  const chunk = await duckdb.fetch_chunk(await duckdb.query(connection, `SELECT unnest([${list}])`));
  const texts = textsOf(duckdb, duckdb.data_chunk_get_vector(chunk, 0), cells.length);
  expect(texts).toEqual(cells.map((cell) => cell?.trim() ?? ''));
  duckdb.disconnect_sync(connection);
});
