export * from './bus.ts';
export * from './heartbeat.ts';
export * from './link.ts';
export * from './server.ts';
