export * from './local.ts';
export * from './serve.ts';
