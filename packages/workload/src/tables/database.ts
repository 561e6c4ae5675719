import type { DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';

let instance: Promise<DuckDBInstance> | undefined;

/** A connection to this process's in-memory DuckDB, which reads and writes all tables. Close it after use. */
export async function connect(): Promise<DuckDBConnection> {
  instance ??= import('./duckdb.ts').then(({ DuckDBInstance }) =>
    // One thread keeps rows in file order and leaves the other core to the simulation.
    DuckDBInstance.create(':memory:', {
      threads: '1',
      autoinstall_known_extensions: 'false',
      autoload_known_extensions: 'false',
      temp_directory: '',
    }),
  );
  return (await instance).connect();
}

export function quoteText(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** A path as DuckDB's readers take it: they would treat `*`, `?` and `[` as a pattern. */
export function quotePath(path: string): string {
  return quoteText(path.replace(/[*?[]/g, '[$&]'));
}
