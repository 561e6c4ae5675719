export * from './portable.ts';
export * from './runner.ts';
