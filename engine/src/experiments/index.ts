export * from './compare/compare.ts';
export type { ComparedPolicy, Comparison, Measured } from './compare/comparison.ts';
export { sizedFor } from './compare/load.ts';
export * from './estimate.ts';
export type { Answer } from './lane.ts';
export * from './runner.ts';
