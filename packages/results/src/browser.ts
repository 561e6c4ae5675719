// What a web page can import: nothing here needs Node.
export type * from './charts/chart.ts';
export * from './charts/draw.ts';
export * from './charts/option.ts';
export * from './charts/theme.ts';
export { formatClock } from './charts/time-option.ts';
export * from './format.ts';
export type * from './page.ts';
