export * from './link.ts';
export * from './outpost.ts';
export * from './stage.ts';
