export * from './catalog.ts';
export * from './data-scenario.ts';
export * from './in-process.ts';
export * from './json-schema.ts';
export * from './prepare/files.ts';
export * from './prepare/prepare.ts';
export type { Progress } from './progress.ts';
export * from './run.ts';
export * from './version.ts';
