import { sep } from 'node:path';
import { InputError } from '@cloudtick/kernel';
import type { Database } from '@duckdb/node-bindings';

/** The most rows that one of DuckDB's chunks holds. */
export const CHUNK_ROWS = 2048;

const SETTINGS = {
  // One thread keeps rows in file order and leaves the other core to the simulation.
  threads: '1',
  autoinstall_known_extensions: 'false',
  autoload_known_extensions: 'false',
  temp_directory: '',
};

let database: Promise<Database> | undefined;

/** Loads DuckDB and has it start on another thread. Call it early to have that overlap other start-up work. */
export async function startDatabase() {
  const { duckdb } = await import('./duckdb.ts');
  if (!database) {
    const config = duckdb.create_config();
    for (const [name, value] of Object.entries(SETTINGS)) duckdb.set_config(config, name, value);
    database = duckdb.open(':memory:', config);
  }
  return { duckdb, database };
}

/** A connection to this process's in-memory DuckDB, which reads and writes all tables. Disconnect it after use. */
export async function connect() {
  const { duckdb, database } = await startDatabase();
  return { duckdb, connection: await duckdb.connect(await database) };
}

export function quoteText(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** A path as DuckDB's readers take it: they would treat `*`, `?` and `[` as a pattern. */
export function quotePath(path: string): string {
  // In a pattern a backslash would part folders on any system, and so could lead out of this one.
  if (sep === '/' && path.includes('\\') && /[*?[]/.test(path))
    throw new InputError(path, 'has both a backslash and one of * ? [ in its name', 'Rename it.');
  return quoteText(path.replace(/[*?[]/g, '[$&]'));
}
