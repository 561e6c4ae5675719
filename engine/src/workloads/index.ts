export { holdsInstances } from './file-table.ts';
export * from './generate.ts';
export * from './report.ts';
export * from './usage.ts';
export * from './validate.ts';
