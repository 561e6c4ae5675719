export type { Counts } from './counts.ts';
export * from './jobs/trace.ts';
export * from './jobs/workload.ts';
export * from './series/demand.ts';
export * from './series/series.ts';
export * from './tables/write-table.ts';
