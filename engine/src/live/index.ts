export { type AuditEntry, describeEntry } from './audit.ts';
export * from './live.ts';
export * from './replay.ts';
