export * from './process.ts';
export * from './work.ts';
export * from './world.ts';
