export * from './backtest.ts';
export * from './metrics.ts';
