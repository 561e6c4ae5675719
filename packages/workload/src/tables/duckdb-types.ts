// Like duckdb.ts, this is only ever imported dynamically.
export { DOUBLE, DuckDBDataChunk, INTEGER } from '@duckdb/node-api';
