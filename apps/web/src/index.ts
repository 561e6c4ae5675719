export * from './server/server.ts';
