export * from './bucket.ts';
export * from './bus.ts';
export * from './heartbeat.ts';
export * from './objects.ts';
export * from './server.ts';
export * from './work-queue.ts';
