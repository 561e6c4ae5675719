export * from './controller.ts';
export * from './hpa.ts';
export type * from './proposal.ts';
export * from './settings.ts';
export * from './spec.ts';
