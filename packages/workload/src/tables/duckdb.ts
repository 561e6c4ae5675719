// Loading DuckDB takes a while, so this module is only ever imported dynamically.
export { default as duckdb } from '@duckdb/node-bindings';
