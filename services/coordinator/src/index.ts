export * from './cast.ts';
export * from './conduct.ts';
export type { AtRest } from './conductor.ts';
export * from './coordinator.ts';
export type { TaskBatches } from './feed.ts';
