export * from './claims.ts';
export * from './fit-index.ts';
export * from './resources.ts';
export * from './shapes.ts';
export * from './sorted-ids.ts';
