export * from './load.ts';
export type { PluginParts } from './parts.ts';
