export type { Field, NumberField, TextField } from './fields.ts';
export { openTable, type Row, type Table } from './table.ts';
