export { startNatsServer } from '@cloudtick/transport/nats';
export * from './serve.ts';
