export * from './fit-index.ts';
export * from './ledger.ts';
export * from './resources.ts';
