export * from './ahp.ts';
export * from './inputs.ts';
export * from './scores.ts';
export * from './standardise.ts';
