export { formatClock } from './time-option.ts';
export * from './timeline.ts';
