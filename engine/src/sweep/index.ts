export { type Axis, parseAxis } from './grid.ts';
export type { SweepSummary } from './summary.ts';
export * from './sweep.ts';
