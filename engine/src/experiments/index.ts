export * from './estimate.ts';
export type { Answer } from './lane.ts';
export * from './runner.ts';
