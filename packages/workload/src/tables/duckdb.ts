// DuckDB takes a tenth of a second to load, so this module is only ever imported dynamically.
export { DuckDBInstance } from '@duckdb/node-api';
export { default as bindings } from '@duckdb/node-bindings';
