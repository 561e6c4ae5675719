export * from './tune.ts';
export type * from './tuning.ts';
