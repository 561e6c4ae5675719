export { withoutCycles } from '../jobs/graph.ts';
export * from './demand.ts';
export * from './edges.ts';
export * from './load-curve.ts';
export * from './lookalike.ts';
export * from './sizing.ts';
export * from './typed-jobs.ts';
