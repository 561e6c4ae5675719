export { CHECKPOINT_FILE } from './file.ts';
export * from './unfinished.ts';
